#include "matpow.hpp"

#include <kernels/matmul.h>
#include <kernels/normalise.h>

std::vector<double> bench::MatPow::run(Product product,
                                       const std::function<void(HitTile_float)> &on_power) {
    const Ctrl_Thread threads = Ctrl_Threads(size, size);
    HitTile_float previous = a;
    for (int64_t k = 0; k < steps; k++) {
        const HitTile_float c = powers[k % 2];
        if (product == Product::best)
            Ctrl_Launch(ctrl.device, matmul, threads, previous, a, c);
        else if (product == Product::gpu)
            Ctrl_Launch(ctrl.device, matmul_gpu, threads, previous, a, c);
        else
            Ctrl_Launch(ctrl.device, matmul_generic, threads, previous, a, c);
        const HitTile_double norm = Ctrl_Select(double, norms, hitShape((k, k)));
        Ctrl_Launch(ctrl.host, find_moments, threads, c, low, high, sum, squares);
        Ctrl_Launch(ctrl.host, find_norm, Ctrl_Threads(1), size * size, low, high, sum, squares,
                    norm);
        Ctrl_Launch(ctrl.host, normalise, threads, c, low, high, norm, m);
        if (on_power)
            on_power(c);
        previous = c;
    }
    ctrl.sync();
    return {&hitGet(norms, 0), &hitGet(norms, 0) + steps};
}
