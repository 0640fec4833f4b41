#include "sobel_clip.hpp"
#include "row.hpp"

#include <apps/sobel/reference.hpp>

#include <fmt/core.h>

namespace bench {

SobelClip::SobelClip(FrameLayout frame_layout, int64_t frames, int threshold)
    : layout(std::move(frame_layout)), pixels(seeded_clip(layout, frames)), threshold_(threshold),
      proven_(frames) {}

std::string_view SobelClip::bytes() const {
    return bytes_of(pixels.data(), pixels.size());
}

std::string_view SobelClip::frame(int64_t number) const {
    const int64_t size = frame_bytes(layout);
    return bytes().substr(number * size % pixels.size(), size);
}

void SobelClip::check(std::string_view result, int64_t frames) {
    const int64_t size = frame_bytes(layout);
    const char *filtered = values_in<char>(result, frames * size);
    for (int64_t number = 0; number < frames; number++)
        check_frame(bytes_of(filtered + number * size, size), number);
}

void SobelClip::check_frame(std::string_view found, int64_t number) {
    std::string &proven = proven_[number % proven_.size()];
    if (found == proven)
        return;
    const uint8_t *given = values_in<uint8_t>(frame(number), frame_bytes(layout));
    const uint8_t *filtered = values_in<uint8_t>(found, frame_bytes(layout));
    for (const PlaneSize &plane : layout) {
        const std::string mismatch = sobel_mismatch(plane, given, filtered, threshold_);
        if (!mismatch.empty())
            throw std::runtime_error(
                fmt::format("verification failed: in frame {}, {}", number, mismatch));
        given += plane.bytes();
        filtered += plane.bytes();
    }
    proven = found;
}

} // namespace bench
