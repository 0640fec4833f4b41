#include <kernels/himeno.h>

#define COEFFICIENT(n) hit(coefficients, i, n, j, k)
#define PRESSURE(di, dj, dk) hit(p, i + di, j + dj, k + dk)

CTRL_KERNEL_CHAR(himeno_step, MANUAL, 1, 2, 128);
CTRL_KERNEL(himeno_step, GENERIC, KHitTile_float coefficients, KHitTile_float p,
            KHitTile_float next, KHitTile_float gosa, {
                int64_t i = threadId.x;
                int64_t j = threadId.y;
                int64_t k = threadId.z;
                float pressure = hit(p, i, j, k);
                float residual = 0;
                if (HIMENO_INSIDE(i, j, k)) {
                    residual = HIMENO_RESIDUAL(COEFFICIENT, PRESSURE);
                    pressure += HIMENO_OMEGA * residual;
                }
                hit(next, i, j, k) = pressure;
                ctrl_reduce(gosa, residual * residual);
            });
