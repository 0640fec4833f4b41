/* One step of the Hotspot chip temperature model, with a thread for each cell. */
#ifndef CTRL_KERNELS_HOTSPOT_H
#define CTRL_KERNELS_HOTSPOT_H

#include <kernels/types.h>

/* `gain` is dt/cap, and gx, gy and gz are the conductances 1/rx, 1/ry and 1/rz. */
CTRL_KERNEL_PROTO(hotspot_step, 2, GENERIC, FPGA, 7, INVAL, float, gain, INVAL, float, gx, INVAL,
                  float, gy, INVAL, float, gz, IN, HitTile_float, power, IN, HitTile_float, temp,
                  OUT, HitTile_float, next);
CTRL_KERNEL_ACCESS(hotspot_step, power, CTRL_BLOCK, temp, CTRL_HALO(1), next, CTRL_BLOCK);

#endif
