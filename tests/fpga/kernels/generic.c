#include "prototypes.h"

CTRL_FUNCTION(int apply(Affine affine, int x) { return abs(x) * affine.factor + affine.addend; });

CTRL_KERNEL(transform, GENERIC, Affine affine, KHitTile_int tile, {
    hit(tile, threadId.x, threadId.y) = apply(affine, hit(tile, threadId.x, threadId.y));
});

CTRL_KERNEL(total, GENERIC, Affine affine, KHitTile_int tile, KHitTile_int sum,
            { ctrl_reduce(sum, apply(affine, hit(tile, threadId.x, threadId.y))); });
