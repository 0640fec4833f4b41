// The constants of one Hotspot step.
#pragma once

#include <algorithm>
#include <cstdint>

namespace bench {

struct HotspotModel {
    float gain;       // dt / cap
    float gx, gy, gz; // 1 / rx, 1 / ry, 1 / rz
};

// The second bound on dt keeps fine grids stable.
inline HotspotModel hotspot_model(int64_t rows, int64_t cols) {
    const double h = 0.016 / rows, w = 0.016 / cols, t = 0.0005, k = 100;
    const double cap = 0.5 * 1.75e6 * t * w * h;
    const double gx = 2 * k * t * h / w, gy = 2 * k * t * w / h, gz = k * h * w / t;
    const double dt = std::min(0.001 * 0.5 * t * 1.75e6 / 3e6, 0.9 * cap / (2 * gx + 2 * gy + gz));
    return {float(dt / cap), float(gx), float(gy), float(gz)};
}

} // namespace bench
