#include "kernels.h"

#define AT(tile) hit(tile, threadId.x)

CTRL_KERNEL(probe_update, GENERIC, KHitTile_ProbeWord a, KHitTile_ProbeWord b, {
    ProbeWord difference = AT(a) - AT(b);
    AT(a) = difference + threadId.x;
    AT(b) = difference;
});

CTRL_KERNEL(probe_gather, GENERIC, KHitTile_ProbeWord a, KHitTile_ProbeWord b, KHitTile_ProbeWord c,
            KHitTile_ProbeWord d, KHitTile_ProbeWord e, KHitTile_ProbeWord f, KHitTile_ProbeWord g,
            KHitTile_ProbeWord sum,
            { AT(sum) += AT(a) + AT(b) + AT(c) + AT(d) + AT(e) + AT(f) + AT(g); });

CTRL_KERNEL(probe_touch, GENERIC, KHitTile_ProbeWord words, { AT(words) += 1; });

/* Eight chains fill the pipelines. They are written out, since a loop in a body would keep some
 * compilers from running its threads as a vector. */
#define EACH_CHAIN(macro, T) \
    macro(T, 0) macro(T, 1) macro(T, 2) macro(T, 3) macro(T, 4) macro(T, 5) macro(T, 6) macro(T, 7)
#define START(T, n) T x##n = AT(v) + (n + 1);
#define ADVANCE(T, n) x##n = x##n * factor + factor;
#define TWICE(text) text text
#define DEFINE_ARITHMETIC(name, T)                                 \
    CTRL_KERNEL(name, GENERIC, T factor, KHitTile_##T v, {         \
        EACH_CHAIN(START, T)                                       \
        TWICE(TWICE(TWICE(TWICE(TWICE(EACH_CHAIN(ADVANCE, T))))))  \
        AT(v) = ((x0 + x1) + (x2 + x3)) + ((x4 + x5) + (x6 + x7)); \
    })

DEFINE_ARITHMETIC(probe_floats, ProbeFloat);
DEFINE_ARITHMETIC(probe_doubles, ProbeDouble);
