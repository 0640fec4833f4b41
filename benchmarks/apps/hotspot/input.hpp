// What Hotspot starts from.
#pragma once

#include <cstdint>
#include <vector>

namespace bench {

struct HotspotInput {
    int64_t rows, cols;
    std::vector<float> temp, power; // row-major
};

HotspotInput seeded_hotspot(int64_t rows, int64_t cols);

} // namespace bench
