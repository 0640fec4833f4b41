#include "conformance/reduction_kernels.h"

CTRL_KERNEL(summarise_reals, GENERIC, KHitTile_float in, KHitTile_float sum, KHitTile_float least,
            KHitTile_float greatest, KHitTile_double wide_sum, KHitTile_double wide_least,
            KHitTile_double wide_greatest, {
                const float value = hit(in, threadId.x);
                ctrl_reduce(sum, value);
                ctrl_reduce(least, value);
                ctrl_reduce(greatest, value);
                ctrl_reduce(wide_sum, value);
                ctrl_reduce(wide_least, value);
                ctrl_reduce(wide_greatest, value);
            });

CTRL_KERNEL(summarise_integers, GENERIC, KHitTile_int64_t sum, KHitTile_int64_t least,
            KHitTile_int greatest, KHitTile_uint32_t least_unsigned, KHitTile_uint8_t byte_sum,
            KHitTile_int16_t greatest_short, {
                const int64_t number = threadId.x * threadCount.y + threadId.y;
                if (number % 3 != 0)
                    return;
                for (int repeat = 0; repeat < 2; repeat++) {
                    ctrl_reduce(sum, number << 20);
                    ctrl_reduce(least, ((int64_t)1 << 40) - number);
                    ctrl_reduce(greatest, (int)(-5 - number));
                    ctrl_reduce(least_unsigned, (uint32_t)(4000000000U + number));
                    ctrl_reduce(byte_sum, 1);
                    ctrl_reduce(greatest_short, (int16_t)(-7 - number % 100));
                }
            });
