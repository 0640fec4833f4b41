/* Tasks in C that make a mistake when they are asked to. */
#ifndef CTRL_TESTS_CHECK_KERNELS_H
#define CTRL_TESTS_CHECK_KERNELS_H

#include "support/kernels.h"

CTRL_DECLARE(typedef struct {
    int count;
    float sums[2];
} Cell;);
Ctrl_NewType(Cell);

/* Thread (1, 2) reads `from` at (i, j), and writes `to` at (k, l). */
#define POKE_PARAMETERS                                                                          \
    6, IN, HitTile_uint32_t, from, OUT, HitTile_uint32_t, to, INVAL, int64_t, i, INVAL, int64_t, \
        j, INVAL, int64_t, k, INVAL, int64_t, l
#define POKE_PROTO(name, kind) POKE_PROTO_OF(name, 1, kind, POKE_PARAMETERS)
#define POKE_PROTO_OF(...) CTRL_KERNEL_PROTO(__VA_ARGS__)

POKE_PROTO(poke, GENERIC);
POKE_PROTO(poke_near, GENERIC);
CTRL_KERNEL_ACCESS(poke_near, from, CTRL_HALO(1), to, CTRL_BLOCK);
POKE_PROTO(poke_lines, GENERIC);
CTRL_KERNEL_ACCESS(poke_lines, from, CTRL_ROWS, to, CTRL_COLUMNS);
POKE_PROTO(poke_in_groups, GPU);
CTRL_KERNEL_ACCESS(poke_in_groups, from, CTRL_BLOCK, to, CTRL_BLOCK);
POKE_PROTO(poke_on_cpu, CPU);
CTRL_KERNEL_ACCESS(poke_on_cpu, from, CTRL_HALO(1));
POKE_PROTO(poke_with_global, GENERIC);

CTRL_KERNEL_PROTO(write_input, 1, GENERIC, 3, IN, HitTile_Cell, cells, REDUCE_SUM, HitTile_uint32_t,
                  total, INVAL, int, how);
CTRL_KERNEL_PROTO(read_flat, 1, GENERIC, 2, IN, HitTile_uint32_t, from, REDUCE_SUM,
                  HitTile_uint32_t, total);
CTRL_KERNEL_PROTO(clear_in_library, 1, CPULIB, 1, IN, HitTile_uint32_t, table);

CTRL_HOST_TASK_PROTO(scribble, 2, IN, HitTile_uint32_t, table, OUT, HitTile_uint32_t, result);
/* These are built with CTRL_CHECKED. */
CTRL_HOST_TASK_PROTO(scribble_checked, 1, IN, HitTile_uint32_t, table);
CTRL_HOST_TASK_PROTO(store_at, 3, IO, HitTile_uint32_t, table, INVAL, int64_t, i, INVAL, int64_t,
                     j);
CTRL_HOST_TASK_PROTO(store_in_corner, 2, IO, HitTile_uint32_t, table, INVAL, int64_t, j);
CTRL_EXTERN uint32_t read_outside_a_task(HitTile_uint32_t table, int64_t j);

#endif
