/* The matrix product c = a b in float32, with a thread for each element of c. */
#ifndef CTRL_KERNELS_MATMUL_H
#define CTRL_KERNELS_MATMUL_H

#include <kernels/types.h>

#define MATMUL_PROTO(name, ...)                                                              \
    CTRL_KERNEL_PROTO(name, __VA_ARGS__, 3, IN, HitTile_float, a, IN, HitTile_float, b, OUT, \
                      HitTile_float, c);                                                     \
    CTRL_KERNEL_ACCESS(name, a, CTRL_ROWS, b, CTRL_COLUMNS, c, CTRL_BLOCK)

/* The library kinds need a stride of 1 along each row. */
#ifdef CTRL_KERNELS_HAVE_CUBLAS
MATMUL_PROTO(matmul, 5, GENERIC, GPU, FPGA, CPULIB, CUDALIB);
#else
MATMUL_PROTO(matmul, 4, GENERIC, GPU, FPGA, CPULIB);
#endif

#endif
