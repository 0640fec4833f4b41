/* Copies in host memory, spread over the cores. Launch them on a `cpu` controller, with a thread
 * for each run of `width` elements. Both tiles are dense, and their shapes may differ. */
#ifndef CTRL_KERNELS_COPY_H
#define CTRL_KERNELS_COPY_H

#include <kernels/types.h>

CTRL_KERNEL_PROTO(copy_floats, 1, CPU, 3, INVAL, int64_t, width, IN, HitTile_float, from, OUT,
                  HitTile_float, to);
CTRL_KERNEL_PROTO(copy_bytes, 1, CPU, 3, INVAL, int64_t, width, IN, HitTile_uint8_t, from, OUT,
                  HitTile_uint8_t, to);

#endif
