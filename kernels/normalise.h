/* The three passes that scale a matrix to a Frobenius norm of 1, with a thread for each element. */
#ifndef CTRL_KERNELS_NORMALISE_H
#define CTRL_KERNELS_NORMALISE_H

#include <kernels/types.h>

CTRL_KERNEL_PROTO(find_range, 1, GENERIC, 3, IN, HitTile_float, c, REDUCE_MIN, HitTile_float, low,
                  REDUCE_MAX, HitTile_float, high);

/* m = (c - low) / high, and the sum of m's squares. */
CTRL_KERNEL_PROTO(rescale, 1, GENERIC, 5, IN, HitTile_float, c, IN, HitTile_float, low, IN,
                  HitTile_float, high, OUT, HitTile_float, m, REDUCE_SUM, HitTile_double, squares);

CTRL_KERNEL_PROTO(divide_by_norm, 1, GENERIC, 2, IN, HitTile_double, squares, IO, HitTile_float, m);

#endif
