#ifndef CTRL_TESTS_CONFORMANCE_REDUCTION_KERNELS_H
#define CTRL_TESTS_CONFORMANCE_REDUCTION_KERNELS_H

#include "conformance/types.h"

/* The sum, least and greatest of `in`, as floats and as doubles. */
CTRL_KERNEL_PROTO(summarise_reals, 1, GENERIC, 7, IN, HitTile_float, in, REDUCE_SUM, HitTile_float,
                  sum, REDUCE_MIN, HitTile_float, least, REDUCE_MAX, HitTile_float, greatest,
                  REDUCE_SUM, HitTile_double, wide_sum, REDUCE_MIN, HitTile_double, wide_least,
                  REDUCE_MAX, HitTile_double, wide_greatest);

/* Of numbers made from the thread's index. Only every third thread contributes, but twice. */
CTRL_KERNEL_PROTO(summarise_integers, 1, GENERIC, 6, REDUCE_SUM, HitTile_int64_t, sum, REDUCE_MIN,
                  HitTile_int64_t, least, REDUCE_MAX, HitTile_int, greatest, REDUCE_MIN,
                  HitTile_uint32_t, least_unsigned, REDUCE_SUM, HitTile_uint8_t, byte_sum,
                  REDUCE_MAX, HitTile_int16_t, greatest_short);

#endif
