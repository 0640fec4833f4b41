/* Kernels on unsigned integers, so that every way of cutting a launch gives the same bits. */
#ifndef CTRL_TESTS_MPI_KERNELS_H
#define CTRL_TESTS_MPI_KERNELS_H

#include <ctrl/ctrl.h>

Ctrl_NewType(unsigned);
Ctrl_NewType(int);

CTRL_KERNEL_PROTO(fill, 1, GENERIC, 2, INVAL, unsigned, seed, OUT, HitTile_unsigned, a);
CTRL_KERNEL_ACCESS(fill, a, CTRL_BLOCK);

/* Reads the whole square of a radius, corners included, and leaves some elements unwritten. */
#define STENCIL_PROTO(name, radius)                                                            \
    CTRL_KERNEL_PROTO(name, 1, GENERIC, 2, IN, HitTile_unsigned, a, OUT, HitTile_unsigned, b); \
    CTRL_KERNEL_ACCESS(name, a, CTRL_HALO(radius), b, CTRL_BLOCK)
STENCIL_PROTO(near, 1);
STENCIL_PROTO(far, 3);

/* A library kernel, which is cut by views. */
CTRL_KERNEL_PROTO(by_views, 1, CPULIB, 2, IN, HitTile_unsigned, a, IO, HitTile_unsigned, b);
CTRL_KERNEL_ACCESS(by_views, a, CTRL_HALO(2), b, CTRL_BLOCK);

/* A stencil in three dimensions. */
CTRL_KERNEL_PROTO(fill_cube, 1, GENERIC, 1, OUT, HitTile_unsigned, a);
CTRL_KERNEL_ACCESS(fill_cube, a, CTRL_BLOCK);
STENCIL_PROTO(cube, 1);

CTRL_KERNEL_PROTO(product, 1, GENERIC, 3, IN, HitTile_unsigned, a, IN, HitTile_unsigned, b, IO,
                  HitTile_unsigned, c);
CTRL_KERNEL_ACCESS(product, a, CTRL_ROWS, b, CTRL_COLUMNS, c, CTRL_BLOCK);

/* It declares no access. */
CTRL_KERNEL_PROTO(mirror, 1, GENERIC, 2, IN, HitTile_unsigned, a, OUT, HitTile_unsigned, b);

CTRL_KERNEL_PROTO(summarise, 1, GENERIC, 4, IN, HitTile_unsigned, a, REDUCE_SUM, HitTile_unsigned,
                  sum, REDUCE_MIN, HitTile_int, least, REDUCE_MAX, HitTile_int, most);
CTRL_KERNEL_ACCESS(summarise, a, CTRL_HALO(1));

CTRL_HOST_TASK_PROTO(running_sum, 2, IO, HitTile_unsigned, a, IO, HitTile_unsigned, total);
CTRL_HOST_TASK_PROTO(add, 2, IN, HitTile_unsigned, a, IO, HitTile_unsigned, b);

/* Fails on the rank that holds the last row. */
CTRL_KERNEL_PROTO(refuse, 1, CPU, 1, IO, HitTile_unsigned, a);
CTRL_KERNEL_ACCESS(refuse, a, CTRL_BLOCK);

#endif
