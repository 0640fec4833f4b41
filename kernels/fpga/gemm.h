/* The tiled GEMM on elements of type REAL, named NAME. */
#include <kernels/tiled_product.h>
#include <kernels/types.h>

#define TILE(T) KHitTile_##T
#define TILE_OF(T) TILE(T)

CTRL_KERNEL(NAME, FPGA, PIPELINE(NDRANGE, SIMD(4, PRODUCT_SIDE, PRODUCT_SIDE, 1), DENSE),
            PARAMS(INVAL, IN, IN, INVAL, IO), REAL alpha, TILE_OF(REAL) a, TILE_OF(REAL) b,
            REAL beta, TILE_OF(REAL) c) {
    TILED_PRODUCT(REAL, sum, a, b);
    hit(c, threadId.x, threadId.y) = alpha * sum + beta * hit(c, threadId.x, threadId.y);
}
