#include <kernels/matmul.h>
#include <kernels/tiled_product.h>

CTRL_KERNEL_CHAR(matmul, MANUAL, PRODUCT_SIDE, PRODUCT_SIDE);
CTRL_KERNEL(matmul, GPU, KHitTile_float a, KHitTile_float b, KHitTile_float c, {
    TILED_PRODUCT(float, sum, a, b);
    hit(c, threadId.x, threadId.y) = sum;
});
