#define CTRL_FPGA_KERNEL_FILE
#include <kernels/types.h>

#define SIDE 16

/* Threads outside the space help to fill the blocks: their reads stay inside the tiles and their
 * writes are dropped. */
CTRL_KERNEL(matmul, FPGA, PIPELINE(NDRANGE, SIMD(4, SIDE, SIDE, 1), DENSE), PARAMS(IN, IN, OUT),
            KHitTile_float a, KHitTile_float b, KHitTile_float c) {
    CTRL_INIT_KTILE(a, float);
    CTRL_INIT_KTILE(b, float);
    CTRL_INIT_KTILE(c, float);
    CTRL_LOCAL float left[SIDE][SIDE] CTRL_BANKS(1, SIDE * sizeof(float));
    CTRL_LOCAL float right[SIDE][SIDE];
    const int i = localId.x, j = localId.y, depth = hit_tileDimCard(a, 1);
    const int whole = depth - depth % SIDE;
    float sum = 0;
    for (int first = 0; first < whole; first += SIDE) {
        left[i][j] = hit(a, threadId.x, first + j);
        right[i][j] = hit(b, first + i, threadId.y);
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll SIDE
        for (int k = 0; k < SIDE; k++)
            sum += left[i][k] * right[k][j];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int k = whole; k < depth; k++)
        sum += hit(a, threadId.x, k) * hit(b, k, threadId.y);
    hit(c, threadId.x, threadId.y) = sum;
}
