/* Kernels whose C is furthest from OpenCL's. */
#ifndef CTRL_TESTS_OPENCL_KERNELS_H
#define CTRL_TESTS_OPENCL_KERNELS_H

#include <ctrl/ctrl.h>

Ctrl_NewType(int);
Ctrl_NewType(bool);
Ctrl_NewType(char);

CTRL_KERNEL_PROTO(use_pointers, 1, GENERIC, 2, IN, HitTile_int, in, OUT, HitTile_int, out);
CTRL_KERNEL_PROTO(mix_declarators, 1, GENERIC, 1, OUT, HitTile_int, out);
CTRL_KERNEL_PROTO(use_taken_names, 1, GENERIC, 2, INVAL, long long, big, OUT, HitTile_int, out);
CTRL_KERNEL_PROTO(flip, 1, GENERIC, 2, INVAL, bool, by, IO, HitTile_bool, flags);
CTRL_KERNEL_PROTO(sum_groups, 1, GPU, 3, IN, HitTile_int, in, OUT, HitTile_int, out, REDUCE_SUM,
                  HitTile_int, threads);
CTRL_KERNEL_PROTO(use_dialect, 1, OPENCLGPU, 2, IN, HitTile_int, in, IO, HitTile_int, total);
CTRL_KERNEL_PROTO(raise_bytes, 1, GENERIC, 1, IO, HitTile_char, bytes);

/* More than the 1024 bytes of arguments that a device must take. */
CTRL_KERNEL_PROTO(add_twelve, 1, GENERIC, 13, IN, HitTile_int, a, IN, HitTile_int, b, IN,
                  HitTile_int, c, IN, HitTile_int, d, IN, HitTile_int, e, IN, HitTile_int, f, IN,
                  HitTile_int, g, IN, HitTile_int, h, IN, HitTile_int, i, IN, HitTile_int, j, IN,
                  HitTile_int, k, IN, HitTile_int, l, IO, HitTile_int, out);

#endif
