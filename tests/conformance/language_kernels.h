/* Kernels that use ordinary C, which must mean the same on every device. */
#ifndef CTRL_TESTS_CONFORMANCE_LANGUAGE_KERNELS_H
#define CTRL_TESTS_CONFORMANCE_LANGUAGE_KERNELS_H

#include "conformance/types.h"

CTRL_DECLARE(typedef struct Point { float x, y; } Point;);
CTRL_DECLARE(typedef struct Particle {
    uint8_t tag;
    double mass;
    Point place;
    int16_t history[3];
} Particle;);
CTRL_DECLARE(enum {UNMOVED = 3, MOVED};);
Ctrl_NewType(Particle);

/* Both are given 3, so that no compiler can fold their expressions. */
CTRL_KERNEL_PROTO(use_integers, 1, GENERIC, 2, INVAL, int, three, OUT, HitTile_int64_t, out);
CTRL_KERNEL_PROTO(use_reals, 1, GENERIC, 2, INVAL, int, three, OUT, HitTile_double, out);

CTRL_KERNEL_PROTO(push, 1, GENERIC, 2, INVAL, Point, by, IO, HitTile_Particle, particles);

CTRL_KERNEL_PROTO(take_many, 1, GENERIC, 24, INVAL, char, a, INVAL, double, b, INVAL, bool, c,
                  INVAL, int64_t, d, INVAL, uint8_t, e, INVAL, float, f, INVAL, short, g, INVAL,
                  size_t, h, INVAL, int8_t, i, INVAL, unsigned, j, INVAL, long long, k, INVAL,
                  uint16_t, l, IN, HitTile_uint8_t, m, INVAL, int, n, IN, HitTile_int16_t, o, INVAL,
                  int, p, IN, HitTile_float, q, INVAL, int, r, IN, HitTile_uint8_t, s, INVAL, int,
                  t, INVAL, int, u, INVAL, int, v, INVAL, int, w, OUT, HitTile_double, out);

#endif
