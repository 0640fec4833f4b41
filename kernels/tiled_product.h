/* As plain_product.h, for a GPU or an FPGA: a work-group takes a and b in square blocks. */
#ifndef CTRL_KERNELS_TILED_PRODUCT_H
#define CTRL_KERNELS_TILED_PRODUCT_H

/* The side of a work-group, and so the multiplications of a thread between two barriers. */
#define PRODUCT_SIDE 16

/* Through work-group memory. Threads outside the space help to fill it: their reads are clamped.
 * Only the padding along k reaches a result, so that alone must be zero. */
#define TILED_PRODUCT(T, sum, a, b)                                               \
    CTRL_LOCAL T of_a[PRODUCT_SIDE][PRODUCT_SIDE];                                \
    CTRL_LOCAL T of_b[PRODUCT_SIDE][PRODUCT_SIDE];                                \
    const int row = localId.x;                                                    \
    const int col = localId.y;                                                    \
    const int depth = hit_tileDimCard(a, 1);                                      \
    T sum = 0;                                                                    \
    for (int done = 0; done < depth; done += PRODUCT_SIDE) {                      \
        of_a[row][col] = done + col < depth ? hit(a, threadId.x, done + col) : 0; \
        of_b[row][col] = done + row < depth ? hit(b, done + row, threadId.y) : 0; \
        ctrl_barrier();                                                           \
        PRODUCT_UNROLLED for (int k = 0; k < PRODUCT_SIDE; k++) sum +=            \
            of_a[row][k] * of_b[k][col];                                          \
        ctrl_barrier();                                                           \
    }

/* A GPU's compiler unrolls a short loop unasked. */
#ifdef CTRL_FPGA_KERNEL_FILE
#define PRODUCT_UNROLLED _Pragma("unroll")
#else
#define PRODUCT_UNROLLED
#endif

#endif
