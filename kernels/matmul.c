#include <kernels/matmul_kinds.h>

#define DEFINE_GENERIC(name)                                                           \
    CTRL_KERNEL(name, GENERIC, KHitTile_float a, KHitTile_float b, KHitTile_float c, { \
        float sum = 0;                                                                 \
        for (int64_t k = 0; k < hit_tileDimCard(a, 1); k++)                            \
            sum += hit(a, threadId.x, k) * hit(b, k, threadId.y);                      \
        hit(c, threadId.x, threadId.y) = sum;                                          \
    })

DEFINE_GENERIC(matmul);
DEFINE_GENERIC(matmul_generic);
