// MatPow, one operation at a time.
#pragma once

#include "matpow.hpp"

namespace bench::opencl {

struct SyncMatPow : MatPow {
    SyncMatPow(Device &on, int side) : MatPow(on, side, 2) {}

    std::vector<double> run(int64_t steps) {
        std::vector<double> norms(steps);
        for (int64_t k = 0; k < steps; k++) {
            launch(k, nullptr);
            power(k).fetch(compute);
            norms[k] = take_norm(k);
        }
        compute.finish();
        return norms;
    }
};

} // namespace bench::opencl
