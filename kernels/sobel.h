/* The Sobel edge filter on one 8-bit plane, with a thread for each pixel. */
#ifndef CTRL_KERNELS_SOBEL_H
#define CTRL_KERNELS_SOBEL_H

#include <kernels/types.h>

/* A negative threshold asks for the gradient's magnitude. The border becomes 0. */
CTRL_KERNEL_PROTO(sobel_filter, 2, GENERIC, FPGA, 3, INVAL, int, threshold, IN, HitTile_uint8_t, in,
                  OUT, HitTile_uint8_t, out);
CTRL_KERNEL_ACCESS(sobel_filter, in, CTRL_HALO(1), out, CTRL_BLOCK);

#endif
