// Hotspot with a snapshot after every step, one operation at a time.
#pragma once

#include "hotspot.hpp"

namespace bench::opencl {

struct SyncHotspot : Hotspot {
    SyncHotspot(Device &on, int height, int width) : Hotspot(on, height, width, 2) {}

    void run(int64_t steps) {
        for (int64_t step = 1; step <= steps; step++) {
            launch(step, nullptr);
            grid(step).fetch(compute);
            take_snapshot(step);
        }
        compute.finish();
    }
};

} // namespace bench::opencl
