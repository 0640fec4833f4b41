#include <kernels/normalise.h>

CTRL_KERNEL(find_moments, GENERIC, KHitTile_float c, KHitTile_float low, KHitTile_float high,
            KHitTile_double sum, KHitTile_double squares, {
                float value = hit(c, threadId.x, threadId.y);
                ctrl_reduce(low, value);
                ctrl_reduce(high, value);
                ctrl_reduce(sum, value);
                ctrl_reduce(squares, (double)value * value);
            });

CTRL_KERNEL(find_norm, GENERIC, int64_t count, KHitTile_float low, KHitTile_float high,
            KHitTile_double sum, KHitTile_double squares, KHitTile_double norm, {
                double least = hit(low, 0);
                double spread = hit(squares, 0) - least * (2 * hit(sum, 0) - count * least);
                hit(norm, 0) = sqrt(spread) / fabs(hit(high, 0));
            });

CTRL_KERNEL(normalise, GENERIC, KHitTile_float c, KHitTile_float low, KHitTile_float high,
            KHitTile_double norm, KHitTile_float m, {
                float scale = 1 / (hit(high, 0) * hit(norm, 0));
                hit(m, threadId.x, threadId.y) =
                    (hit(c, threadId.x, threadId.y) - hit(low, 0)) * scale;
            });
