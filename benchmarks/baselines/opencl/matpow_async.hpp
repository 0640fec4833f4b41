// MatPow: the product, the download and the normalisation overlap in a ring.
#pragma once

#include "matpow.hpp"

namespace bench::opencl {

struct AsyncMatPow : MatPow {
    static constexpr int depth = 3;

    AsyncMatPow(Device &on, int side) : MatPow(on, side, depth) {}

    // A product is issued once the host has finished with its matrix.
    std::vector<double> run(int64_t steps) {
        std::vector<double> norms(steps);
        for (int64_t k = 0, issued = 0; k < steps; k++) {
            for (; issued < std::min(steps, k + depth); issued++) {
                cl::Event computed;
                launch(issued, &computed);
                compute.flush();
                power(issued).fetch(download, {computed});
            }
            norms[k] = take_norm(k);
        }
        compute.finish();
        return norms;
    }

    cl::CommandQueue download{device.context};
};

} // namespace bench::opencl
