#include <kernels/normalise.h>

CTRL_KERNEL(find_range, GENERIC, KHitTile_float c, KHitTile_float low, KHitTile_float high, {
    float value = hit(c, threadId.x, threadId.y);
    ctrl_reduce(low, value);
    ctrl_reduce(high, value);
});

CTRL_KERNEL(rescale, GENERIC, KHitTile_float c, KHitTile_float low, KHitTile_float high,
            KHitTile_float m, KHitTile_double squares, {
                float value = (hit(c, threadId.x, threadId.y) - hit(low, 0)) / hit(high, 0);
                hit(m, threadId.x, threadId.y) = value;
                ctrl_reduce(squares, value * value);
            });

CTRL_KERNEL(divide_by_norm, GENERIC, KHitTile_double squares, KHitTile_float m,
            { hit(m, threadId.x, threadId.y) *= (float)(1 / sqrt(hit(squares, 0))); });
