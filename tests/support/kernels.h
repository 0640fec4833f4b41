/* Kernels that many tests share, since a device's compiler takes long over each. The first four
 * serve tiles of every rank: at rank 4 a thread covers `depth` elements of the last dimension. */
#ifndef CTRL_TESTS_SUPPORT_KERNELS_H
#define CTRL_TESTS_SUPPORT_KERNELS_H

#include <ctrl/ctrl.h>

Ctrl_NewType(uint32_t);

/* to = first + the element's number in the space */
CTRL_KERNEL_PROTO(count_up, 1, GENERIC, 4, INVAL, int, rank, INVAL, int, depth, INVAL, uint32_t,
                  first, OUT, HitTile_uint32_t, to);
CTRL_KERNEL_ACCESS(count_up, to, CTRL_ROWS);

/* to = from. It declares no access, so it is never cut. */
CTRL_KERNEL_PROTO(assign, 1, GENERIC, 4, INVAL, int, rank, INVAL, int, depth, IN, HitTile_uint32_t,
                  from, OUT, HitTile_uint32_t, to);

/* to = 3 * to + from, whose result tells the order of launches */
CTRL_KERNEL_PROTO(blend, 1, GENERIC, 4, INVAL, int, rank, INVAL, int, depth, IN, HitTile_uint32_t,
                  from, IO, HitTile_uint32_t, to);
CTRL_KERNEL_ACCESS(blend, from, CTRL_BLOCK, to, CTRL_BLOCK);

/* to = the sum of from */
CTRL_KERNEL_PROTO(add_up, 1, GENERIC, 4, INVAL, int, rank, INVAL, int, depth, IN, HitTile_uint32_t,
                  from, REDUCE_SUM, HitTile_uint32_t, to);
CTRL_KERNEL_ACCESS(add_up, from, CTRL_BLOCK);

/* Over two dimensions: to = 3 * to + the elements of `from` two rows up, one row down and one
 * column left, each held at the border of the space. As a library kernel it is cut by views. */
CTRL_KERNEL_PROTO(smear, 1, GENERIC, 2, IN, HitTile_uint32_t, from, IO, HitTile_uint32_t, to);
CTRL_KERNEL_ACCESS(smear, from, CTRL_HALO(2, 1), to, CTRL_BLOCK);
CTRL_KERNEL_PROTO(smear_views, 2, GENERIC, CPULIB, 2, IN, HitTile_uint32_t, from, IO,
                  HitTile_uint32_t, to);
CTRL_KERNEL_ACCESS(smear_views, from, CTRL_HALO(2, 1), to, CTRL_BLOCK);

/* The mock backend knows these by name. The first compiles on no GPU either. */
CTRL_KERNEL_PROTO(mock_refuse_source, 2, GENERIC, GPU, 1, OUT, HitTile_uint32_t, to);
CTRL_KERNEL_PROTO(mock_refuse_launch, 1, GENERIC, 1, OUT, HitTile_uint32_t, to);
CTRL_KERNEL_PROTO(mock_lose_device, 1, GENERIC, 1, OUT, HitTile_uint32_t, to);

#endif
