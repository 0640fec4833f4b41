#include "sobel_clip.hpp"
#include "row.hpp"

#include <apps/sobel/reference.hpp>
#include <apps/sobel/sobel.hpp>

#include <fmt/core.h>

namespace bench {

SobelClip::SobelClip(FrameLayout frame_layout, int64_t frames)
    : layout(std::move(frame_layout)), pixels(seeded_clip(layout, frames)), proven_(frames) {}

std::string_view SobelClip::bytes() const {
    return bytes_of(pixels.data(), pixels.size());
}

void SobelClip::check(std::string_view result, int64_t frames) {
    const int64_t size = frame_bytes(layout);
    const uint8_t *filtered = values_in<uint8_t>(result, frames * size);
    for (int64_t frame = 0; frame < frames; frame++) {
        std::string &proven = proven_[frame % proven_.size()];
        const std::string_view found = result.substr(frame * size, size);
        if (found == proven)
            continue;
        int64_t position = frame * size;
        for (const PlaneSize &plane : layout) {
            const std::string mismatch = sobel_mismatch(plane, &pixels[position % pixels.size()],
                                                        filtered + position, no_threshold);
            if (!mismatch.empty())
                throw std::runtime_error(
                    fmt::format("verification failed: in frame {}, {}", frame, mismatch));
            position += plane.bytes();
        }
        proven = found;
    }
}

} // namespace bench
