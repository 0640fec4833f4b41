// MatPow: the device raises a matrix to ever higher powers while the host normalises each.
#pragma once

#include <apps/common/controllers.hpp>
#include <kernels/matmul.h>
#include <kernels/normalise.h>

namespace bench {

// Fill `a`, run, and read `norms` and the last normalised power, `m`. Each run starts from `a`.
struct MatPow : boost::noncopyable {
    MatPow(Controllers on, int64_t side, int64_t count) : ctrl(on), size(side), steps(count) {}
    ~MatPow() { Ctrl_Free(ctrl.device, a, even, odd, m, low, high, sum, squares, norms); }

    HitTile_float power(int64_t k) const { return k < 0 ? a : k % 2 ? odd : even; }

    void take_norm(int64_t k) const {
        const HitTile_double norm = Ctrl_Select(double, norms, hitShape((k, k)));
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
    Ctrl_Thread cells = Ctrl_Threads(size, size);
    HitTile_float a = Ctrl_Alloc(ctrl.device, float, hitNewShapeSize(size, size));
    HitTile_float even = Ctrl_Alloc(ctrl.device, float, hitNewShapeSize(size, size));
    HitTile_float odd = Ctrl_Alloc(ctrl.device, float, hitNewShapeSize(size, size));
    HitTile_float m = Ctrl_Alloc(ctrl.host, float, hitNewShapeSize(size, size));
    HitTile_float low = Ctrl_Alloc(ctrl.host, float, hitNewShapeSize(1));
    HitTile_float high = Ctrl_Alloc(ctrl.host, float, hitNewShapeSize(1));
    HitTile_double sum = Ctrl_Alloc(ctrl.host, double, hitNewShapeSize(1));
    HitTile_double squares = Ctrl_Alloc(ctrl.host, double, hitNewShapeSize(1));
    HitTile_double norms = Ctrl_Alloc(ctrl.host, double, hitNewShapeSize(steps));
};

} // namespace bench
