// The layout of a frame of planar 8-bit video.
#pragma once

#include <cstdint>
#include <vector>

namespace bench {

struct PlaneSize {
    int64_t rows, cols;

    int64_t bytes() const { return rows * cols; }
};

// In a file or in memory the planes follow one another, with no padding.
using FrameLayout = std::vector<PlaneSize>;

inline FrameLayout yuv420_layout(int64_t width, int64_t height) {
    const PlaneSize chroma = {(height + 1) / 2, (width + 1) / 2};
    return {{height, width}, chroma, chroma};
}

inline int64_t frame_bytes(const FrameLayout &layout) {
    int64_t bytes = 0;
    for (const PlaneSize &plane : layout)
        bytes += plane.bytes();
    return bytes;
}

// Frames of gradients, discs and noise: flat areas, weak edges and saturated ones.
std::vector<uint8_t> seeded_clip(const FrameLayout &layout, int64_t frames);

} // namespace bench
