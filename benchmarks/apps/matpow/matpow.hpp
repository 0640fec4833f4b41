// MatPow: the device raises a matrix to ever higher powers while the host normalises each.
#pragma once

#include <apps/common/controllers.hpp>
#include <kernels/matmul.h>
#include <kernels/normalise.h>

#include <ctrl/ctrl.hpp>

namespace bench {

// Fill `a`, run, and read `norms` and the last normalised power, `m`. Each run starts from `a`.
struct MatPow {
    HitTile_float power(int64_t k) const { return k < 0 ? a : k % 2 ? odd : even; }

    void take_norm(int64_t k) const {
        const HitTile_double norm = norms.view({{k, k + 1}});
        Ctrl_Launch(ctrl.host, find_moments, cells, power(k), low, high, sum, squares);
        Ctrl_Launch(ctrl.host, find_norm, Ctrl_Threads(1), size * size, low, high, sum, squares,
                    norm);
        Ctrl_Launch(ctrl.host, normalise, cells, power(k), low, high, norm, m);
    }

    void run() const {
        for (int64_t k = 0; k < steps; k++) {
            Ctrl_Launch(ctrl.device, matmul, cells, power(k - 1), a, power(k));
            take_norm(k);
        }
        ctrl.sync();
    }

    Controllers ctrl;
    int64_t size, steps;
    ctrl::Extents shape{size, size};
    Ctrl_Thread cells = shape.threads();
    ctrl::Tile<float> a{shape}, even{shape}, odd{shape}, m{shape}, low{1}, high{1};
    ctrl::Tile<double> sum{1}, squares{1}, norms{steps};
};

} // namespace bench
