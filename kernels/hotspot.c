#include <kernels/hotspot.h>

CTRL_KERNEL(hotspot_step, GENERIC, float gain, float gx, float gy, float gz, KHitTile_float power,
            KHitTile_float temp, KHitTile_float next, {
                int64_t i = threadId.x;
                int64_t j = threadId.y;
                float t = hit(temp, i, j);
                float north = hit(temp, i > 0 ? i - 1 : i, j);
                float south = hit(temp, i < threadCount.x - 1 ? i + 1 : i, j);
                float west = hit(temp, i, j > 0 ? j - 1 : j);
                float east = hit(temp, i, j < threadCount.y - 1 ? j + 1 : j);
                hit(next, i, j) = t + gain * (hit(power, i, j) + (north + south - 2 * t) * gy +
                                              (east + west - 2 * t) * gx + (80 - t) * gz);
            });
