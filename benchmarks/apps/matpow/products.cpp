#include "products.hpp"

#include <kernels/matmul_kinds.h>

std::vector<double> bench::run_with(const MatPow &matpow, Product product,
                                    const std::function<void(HitTile_float)> &on_power) {
    PCtrl device = matpow.ctrl.device;
    for (int64_t k = 0; k < matpow.steps; k++) {
        const HitTile_float previous = matpow.power(k - 1), c = matpow.power(k);
        if (product == Product::best)
            Ctrl_Launch(device, matmul, matpow.cells, previous, matpow.a, c);
        else if (product == Product::gpu)
            Ctrl_Launch(device, matmul_gpu, matpow.cells, previous, matpow.a, c);
        else
            Ctrl_Launch(device, matmul_generic, matpow.cells, previous, matpow.a, c);
        matpow.take_norm(k);
        if (on_power)
            on_power(c);
    }
    matpow.ctrl.sync();
    const double *norms = matpow.norms.data();
    return {norms, norms + matpow.steps};
}
