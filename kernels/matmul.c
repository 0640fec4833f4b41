#include <kernels/matmul.h>
#include <kernels/plain_product.h>

CTRL_KERNEL(matmul, GENERIC, KHitTile_float a, KHitTile_float b, KHitTile_float c, {
    PLAIN_PRODUCT(float, sum, a, b);
    hit(c, threadId.x, threadId.y) = sum;
});
