/* Scales (c - min) / max to a Frobenius norm of 1, in two passes with a thread for each element. */
#ifndef CTRL_KERNELS_NORMALISE_H
#define CTRL_KERNELS_NORMALISE_H

#include <kernels/types.h>

CTRL_KERNEL_PROTO(find_moments, 1, GENERIC, 5, IN, HitTile_float, c, REDUCE_MIN, HitTile_float, low,
                  REDUCE_MAX, HitTile_float, high, REDUCE_SUM, HitTile_double, sum, REDUCE_SUM,
                  HitTile_double, squares);
CTRL_KERNEL_ACCESS(find_moments, c, CTRL_BLOCK);

/* The norm of (c - low) / high, from the moments of c's `count` elements. It takes one thread. */
CTRL_KERNEL_PROTO(find_norm, 1, GENERIC, 6, INVAL, int64_t, count, IN, HitTile_float, low, IN,
                  HitTile_float, high, IN, HitTile_double, sum, IN, HitTile_double, squares, OUT,
                  HitTile_double, norm);

CTRL_KERNEL_PROTO(normalise, 1, GENERIC, 5, IN, HitTile_float, c, IN, HitTile_float, low, IN,
                  HitTile_float, high, IN, HitTile_double, norm, OUT, HitTile_float, m);
CTRL_KERNEL_ACCESS(normalise, c, CTRL_BLOCK, m, CTRL_BLOCK);

#endif
