#include "memory_video.hpp"

namespace bench {

MemoryVideo::MemoryVideo(PCtrl host, std::span<uint8_t> clip)
    : host_(host), clip_(own_(Ctrl_Wrap(uint8_t, clip.data(), hitNewShapeSize(clip.size())))) {}

HitTile_uint8_t MemoryVideo::take(int64_t &position, const PlaneSize &plane) const {
    const int64_t first = position % hit_tileDimCard(clip_, 0);
    position += plane.bytes();
    return Ctrl_Select(uint8_t, clip_, hitShape((first, first + plane.bytes() - 1)));
}

FrameSource MemoryVideo::source(int64_t frames) const {
    return [this, frames, position = int64_t{0}](Frame &frame) mutable {
        if (frames == 0)
            return false;
        frames--;
        for (const Plane &plane : frame.planes)
            Ctrl_HostCopy(host_, HitTile_uint8_t(plane.in), take(position, plane));
        return true;
    };
}

FrameSink MemoryVideo::sink() const {
    return [this, position = int64_t{0}](const Frame &frame) mutable {
        for (const Plane &plane : frame.planes)
            Ctrl_HostCopy(host_, take(position, plane), HitTile_uint8_t(plane.out));
    };
}

} // namespace bench
