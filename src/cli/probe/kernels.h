/* Kernels that are each bound by one thing. None declares its accesses, so that the runtime cannot
 * keep a run of them in a cache. */
#ifndef CTRL_PROBE_KERNELS_H
#define CTRL_PROBE_KERNELS_H

#include <ctrl/ctrl.h>

/* Names of their own, so that a program may declare tiles of the plain types too. */
CTRL_DECLARE(typedef uint64_t ProbeWord; typedef float ProbeFloat; typedef double ProbeDouble;);
Ctrl_NewType(ProbeWord);
Ctrl_NewType(ProbeFloat);
Ctrl_NewType(ProbeDouble);

/* Two reads and two writes for each thread; eight reads and a write. Each writes only what it has
 * read, since a processor fetches a line before it writes it, and that would go uncounted. */
CTRL_KERNEL_PROTO(probe_update, 1, GENERIC, 2, IO, HitTile_ProbeWord, a, IO, HitTile_ProbeWord, b);
CTRL_KERNEL_PROTO(probe_gather, 1, GENERIC, 8, IN, HitTile_ProbeWord, a, IN, HitTile_ProbeWord, b,
                  IN, HitTile_ProbeWord, c, IN, HitTile_ProbeWord, d, IN, HitTile_ProbeWord, e, IN,
                  HitTile_ProbeWord, f, IN, HitTile_ProbeWord, g, IO, HitTile_ProbeWord, sum);

/* Changes one element, and so makes every other copy of the tile stale. */
CTRL_KERNEL_PROTO(probe_touch, 1, GENERIC, 1, IO, HitTile_ProbeWord, words);

/* A thread takes this many operations, most of them in multiply-adds, on its element. */
#define PROBE_OPERATIONS (8 * (1 + 2 * 32) + 7)
CTRL_KERNEL_PROTO(probe_floats, 1, GENERIC, 2, INVAL, ProbeFloat, factor, IO, HitTile_ProbeFloat,
                  v);
CTRL_KERNEL_PROTO(probe_doubles, 1, GENERIC, 2, INVAL, ProbeDouble, factor, IO, HitTile_ProbeDouble,
                  v);

#endif
