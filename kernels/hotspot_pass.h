/* Several steps of the Hotspot model in one pass over memory, for CUDA devices. */
#ifndef CTRL_KERNELS_HOTSPOT_PASS_H
#define CTRL_KERNELS_HOTSPOT_PASS_H

#include <kernels/types.h>

/* The most steps in a pass. A multiple of 4. */
#define HOTSPOT_PASS_STEPS 12

/* As `steps` launches of hotspot_step, on a grid with sides below 2^30. The thread space comes from
 * hotspot_pass_threads. */
CTRL_KERNEL_PROTO(hotspot_pass, 1, CUDA, 8, INVAL, int, steps, INVAL, float, gain, INVAL, float, gx,
                  INVAL, float, gy, INVAL, float, gz, IN, HitTile_float, power, IN, HitTile_float,
                  temp, OUT, HitTile_float, next);

#ifdef __cplusplus
extern "C" {
#endif

/* For a grid that is not empty, on a device with `units` multiprocessors. */
Ctrl_Thread hotspot_pass_threads(int64_t rows, int64_t cols, int units);

#ifdef __cplusplus
}
#endif

#endif
