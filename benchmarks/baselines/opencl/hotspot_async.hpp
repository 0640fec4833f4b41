// Hotspot with a snapshot after every step: kernel, download and host copy overlap in a ring.
#pragma once

#include "hotspot.hpp"

namespace bench::opencl {

struct AsyncHotspot : Hotspot {
    static constexpr int depth = 3;

    AsyncHotspot(Device &on, int height, int width) : Hotspot(on, height, width, depth) {}

    // A step is issued once the host has finished with its grid.
    void run(int64_t steps) {
        for (int64_t step = 1, issued = 0; step <= steps; step++) {
            while (issued < std::min(steps, step - 1 + depth)) {
                cl::Event computed;
                launch(++issued, &computed);
                compute.flush();
                grid(issued).fetch(download, {computed});
            }
            take_snapshot(step);
        }
        compute.finish();
    }

    cl::CommandQueue download{device.context};
};

} // namespace bench::opencl
