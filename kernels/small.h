/* Four small kernels, each with a thread for each element of its result. */
#ifndef CTRL_KERNELS_SMALL_H
#define CTRL_KERNELS_SMALL_H

#include <kernels/types.h>

Ctrl_NewType(int32_t);

/* The element-wise product. */
CTRL_KERNEL_PROTO(vecmul, 1, GENERIC, 3, IN, HitTile_float, a, IN, HitTile_float, b, OUT,
                  HitTile_float, c);
CTRL_KERNEL_ACCESS(vecmul, a, CTRL_BLOCK, b, CTRL_BLOCK, c, CTRL_BLOCK);

/* out[i] is the sum of taps[t] in[i + 2 - t] over five taps. The signal is 0 past its ends. */
CTRL_KERNEL_PROTO(fir, 1, GENERIC, 3, IN, HitTile_float, taps, IN, HitTile_float, in, OUT,
                  HitTile_float, out);
CTRL_KERNEL_ACCESS(fir, in, CTRL_HALO(2), out, CTRL_BLOCK);

/* One step of PageRank. links[i][j] is the share of page j's links that lead to page i. */
CTRL_KERNEL_PROTO(pagerank, 1, GENERIC, 4, INVAL, float, damping, IN, HitTile_float, links, IN,
                  HitTile_float, ranks, OUT, HitTile_float, next);
CTRL_KERNEL_ACCESS(pagerank, links, CTRL_ROWS, next, CTRL_BLOCK);

/* The matrix product c = a b. No sum may overflow. */
CTRL_KERNEL_PROTO(matmul_int, 1, GENERIC, 3, IN, HitTile_int32_t, a, IN, HitTile_int32_t, b, OUT,
                  HitTile_int32_t, c);
CTRL_KERNEL_ACCESS(matmul_int, a, CTRL_ROWS, b, CTRL_COLUMNS, c, CTRL_BLOCK);

#endif
