#define CTRL_FPGA_KERNEL_FILE
#include <kernels/types.h>

#define SIDE 16

/* Threads outside the space help to fill the blocks: their reads stay inside the tiles and their
 * writes are dropped. Only the padding along k reaches a result, so that alone must be zero. */
CTRL_KERNEL(matmul, FPGA, PIPELINE(NDRANGE, SIMD(4, SIDE, SIDE, 1), DENSE), PARAMS(IN, IN, OUT),
            KHitTile_float a, KHitTile_float b, KHitTile_float c) {
    CTRL_INIT_KTILE(a, float);
    CTRL_INIT_KTILE(b, float);
    CTRL_INIT_KTILE(c, float);
    CTRL_LOCAL float left[SIDE][SIDE] CTRL_BANKS(1, SIDE * sizeof(float));
    CTRL_LOCAL float right[SIDE][SIDE];
    const int i = localId.x, j = localId.y, depth = hit_tileDimCard(a, 1);
    float sum = 0;
    for (int first = 0; first < depth; first += SIDE) {
        /* The lanes read one row of b, so clamping it keeps their load whole and unmasked. */
        const float of_b = hit(b, min(first + i, depth - 1), threadId.y);
        left[i][j] = first + j < depth ? hit(a, threadId.x, first + j) : 0;
        right[i][j] = first + i < depth ? of_b : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll SIDE
        for (int k = 0; k < SIDE; k++)
            sum += left[i][k] * right[k][j];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    hit(c, threadId.x, threadId.y) = sum;
}
