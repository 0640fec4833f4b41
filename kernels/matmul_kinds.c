#include <kernels/matmul_kinds.h>
#include <kernels/plain_product.h>
#include <kernels/tiled_product.h>

CTRL_KERNEL(matmul_generic, GENERIC, KHitTile_float a, KHitTile_float b, KHitTile_float c, {
    PLAIN_PRODUCT(float, sum, a, b);
    hit(c, threadId.x, threadId.y) = sum;
});

CTRL_KERNEL_CHAR(matmul_gpu, MANUAL, PRODUCT_SIDE, PRODUCT_SIDE);
CTRL_KERNEL(matmul_gpu, GPU, KHitTile_float a, KHitTile_float b, KHitTile_float c, {
    TILED_PRODUCT(float, sum, a, b);
    hit(c, threadId.x, threadId.y) = sum;
});
