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
        const HitTile_double sum = Ctrl_Select(double, squares, hitShape((k, k)));
        Ctrl_Launch(ctrl.host, find_range, threads, c, low, high);
        Ctrl_Launch(ctrl.host, rescale, threads, c, low, high, m, sum);
        Ctrl_Launch(ctrl.host, divide_by_norm, threads, sum, m);
        if (on_power)
            on_power(c);
        previous = c;
    }
    ctrl.sync();
    std::vector<double> norms(steps);
    for (int64_t k = 0; k < steps; k++)
        norms[k] = sqrt(hitGet(squares, k));
    return norms;
}
