#include <kernels/matmul_kinds.h>

#define SIDE 16

/* Threads outside the space help to fill the blocks: their reads are clamped and their writes to c
 * are dropped. Only the padding along k reaches a result, so that alone must be zero. */
#define DEFINE_TILED(name)                                                         \
    CTRL_KERNEL_CHAR(name, MANUAL, SIDE, SIDE);                                    \
    CTRL_KERNEL(name, GPU, KHitTile_float a, KHitTile_float b, KHitTile_float c, { \
        CTRL_LOCAL float left[SIDE][SIDE];                                         \
        CTRL_LOCAL float right[SIDE][SIDE];                                        \
        int i = localId.x;                                                         \
        int j = localId.y;                                                         \
        int64_t depth = hit_tileDimCard(a, 1);                                     \
        float sum = 0;                                                             \
        for (int64_t first = 0; first < depth; first += SIDE) {                    \
            left[i][j] = first + j < depth ? hit(a, threadId.x, first + j) : 0;    \
            right[i][j] = first + i < depth ? hit(b, first + i, threadId.y) : 0;   \
            ctrl_barrier();                                                        \
            for (int k = 0; k < SIDE; k++)                                         \
                sum += left[i][k] * right[k][j];                                   \
            ctrl_barrier();                                                        \
        }                                                                          \
        hit(c, threadId.x, threadId.y) = sum;                                      \
    })

DEFINE_TILED(matmul);
DEFINE_TILED(matmul_gpu);
