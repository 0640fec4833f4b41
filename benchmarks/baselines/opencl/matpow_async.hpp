// MatPow: the product, the download and the normalisation overlap in a ring.
#pragma once

#include "matpow.hpp"

namespace bench::opencl {

struct AsyncMatPow : MatPow {
    static constexpr int depth = 3;

    AsyncMatPow(Device &on, int side) : MatPow(on, side, depth) {}

    // The host starts each download itself. An event that passes between queues would wait for a
    // thread of the driver's, which competes with the host's own.
    std::vector<double> run(int64_t steps) {
        std::vector<double> norms(steps);
        std::array<cl::Event, depth> computed;
        for (int64_t k = 0, issued = 0; k <= steps; k++) {
            for (; issued < std::min(steps, k - 1 + depth); issued++)
                launch(issued, &computed[issued % depth]);
            compute.flush();
            if (k < steps) {
                computed[k % depth].wait();
                power(k).fetch(download);
            }
            if (k > 0)
                norms[k - 1] = take_norm(k - 1);
        }
        compute.finish();
        return norms;
    }

    cl::CommandQueue download{device.context};
};

} // namespace bench::opencl
