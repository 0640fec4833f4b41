/* The Himeno benchmark's Jacobi step, with a thread for each point of the grid. */
#ifndef CTRL_KERNELS_HIMENO_H
#define CTRL_KERNELS_HIMENO_H

#include <kernels/himeno_point.h>
#include <kernels/types.h>

/* coefficients[i][n][j][k] is array n at the point (i, j, k). One tile holds all twelve, since so
 * many tiles would exceed the 256 bytes that Intel's FPGAs allow for arguments. The faces of the
 * grid are copied, and `gosa` is the sum of the other points' squared residuals. */
CTRL_KERNEL_PROTO(himeno_step, 2, GENERIC, FPGA, 4, IN, HitTile_float, coefficients, IN,
                  HitTile_float, p, OUT, HitTile_float, next, REDUCE_SUM, HitTile_float, gosa);
CTRL_KERNEL_ACCESS(himeno_step, coefficients, CTRL_ROWS, p, CTRL_HALO(1), next, CTRL_BLOCK);

/* As one or two launches of himeno_step, in one pass over memory. */
CTRL_KERNEL_PROTO(himeno_pass, 1, FPGA, 5, INVAL, int, steps, IN, HitTile_float, coefficients, IN,
                  HitTile_float, p, OUT, HitTile_float, next, REDUCE_SUM, HitTile_float, gosa);

#endif
