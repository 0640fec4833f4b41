/* The kernels of the FPGA tests. Kernel files include this too. */
#ifndef CTRL_TESTS_FPGA_PROTOTYPES_H
#define CTRL_TESTS_FPGA_PROTOTYPES_H

#include <ctrl/ctrl.h>
#include <stdint.h>

typedef unsigned char Byte;
CTRL_DECLARE(typedef struct {
    int factor;
    short addend;
} Affine;);

Ctrl_NewType(int);
Ctrl_NewType(Byte);

/* stamp.cl: tile = 10 * tile + the width of the variant that runs. */
CTRL_KERNEL_PROTO(stamp, 1, FPGA, 1, IO, HitTile_int, tile);

/* forms.cl */
CTRL_KERNEL_PROTO(number, 1, FPGA, 2, INVAL, Affine, affine, OUT, HitTile_int, out);
CTRL_KERNEL_PROTO(widen, 1, FPGA, 4, IN, HitTile_Byte, from, INVAL, bool, negate, INVAL, size_t,
                  shift, OUT, HitTile_int, to);
CTRL_KERNEL_PROTO(by_axes, 1, FPGA, 1, IO, HitTile_int, tile);
CTRL_KERNEL_PROTO(by_pointer, 1, FPGA, 1, IO, HitTile_int, tile);
CTRL_KERNEL_PROTO(tell_group, 1, FPGA, 1, IO, HitTile_int, tile);
CTRL_KERNEL_PROTO(mirror, 1, FPGA, 2, IN, HitTile_int, from, OUT, HitTile_int, to);
CTRL_KERNEL_PROTO(summarise, 1, FPGA, 3, IN, HitTile_int, from, REDUCE_SUM, HitTile_int, sum,
                  REDUCE_MAX, HitTile_int, most);
CTRL_KERNEL_PROTO(six_tiles, 1, FPGA, 9, IN, HitTile_int, a, IN, HitTile_int, b, IN, HitTile_int, c,
                  IN, HitTile_int, d, IN, HitTile_int, e, OUT, HitTile_int, f, INVAL, int, p, INVAL,
                  float, q, INVAL, double, r);

/* banks.cl: to = from + 1, each in a bank of its own. */
CTRL_KERNEL_PROTO(cross_banks, 1, FPGA, 2, IN, HitTile_int, from, OUT, HitTile_int, to);

/* generic.c */
CTRL_KERNEL_PROTO(transform, 1, GENERIC, 2, INVAL, Affine, affine, IO, HitTile_int, tile);
CTRL_KERNEL_PROTO(total, 1, GENERIC, 3, INVAL, Affine, affine, IN, HitTile_int, tile, REDUCE_SUM,
                  HitTile_int, sum);

/* native.cl */
CTRL_KERNEL_PROTO(native_add, 1, FPGA, 3, IN, HitTile_int, from, INVAL, int, addend, OUT,
                  HitTile_int, to);

/* channels.cl */
CTRL_KERNEL_PROTO(produce, 1, FPGA, 1, IN, HitTile_int, from);
CTRL_KERNEL_PROTO(consume, 1, FPGA, 1, OUT, HitTile_int, to);
CTRL_KERNEL_PROTO(count_for_ever, 1, FPGA, 1, INVAL, int, first);
CTRL_KERNEL_PROTO(take, 1, FPGA, 1, OUT, HitTile_int, to);
CTRL_KERNEL_PROTO(spin, 1, FPGA, 1, IO, HitTile_int, runs);
CTRL_KERNEL_PROTO(beside, 1, FPGA, 1, IO, HitTile_int, tile);

/* autorun.cl */
CTRL_KERNEL_PROTO(feed, 1, FPGA, 1, IN, HitTile_int, from);
CTRL_KERNEL_PROTO(collect, 1, FPGA, 1, OUT, HitTile_int, to);

#endif
