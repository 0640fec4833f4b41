#include "frame.hpp"

#include <apps/common/random.hpp>

namespace bench {

std::vector<uint8_t> seeded_clip(const FrameLayout &layout, int64_t frames) {
    std::vector<uint8_t> clip(frames * frame_bytes(layout));
    Random random(2);
    uint8_t *pixel = clip.data();
    for (int64_t frame = 0; frame < frames; frame++)
        for (const PlaneSize &plane : layout)
            for (int64_t row = 0; row < plane.rows; row++) {
                uint32_t noise = 0;
                for (int64_t col = 0; col < plane.cols; col++) {
                    noise = col % 8 == 0 ? random.bits() : noise >> 4;
                    const int64_t y = ((row + 3 * frame) & 63) - 32,
                                  x = ((col + 5 * frame) & 63) - 32;
                    const int64_t disc = x * x + y * y < 400 ? row / 64 * 16 + 40 : 0;
                    *pixel++ = uint8_t((row + col) / 8 + disc + (noise & 15));
                }
            }
    return clip;
}

} // namespace bench
