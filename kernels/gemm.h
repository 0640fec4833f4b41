/* c = alpha a b + beta c, as gemm_float and gemm_double, with a thread for each element of c. */
#ifndef CTRL_KERNELS_GEMM_H
#define CTRL_KERNELS_GEMM_H

#include <kernels/types.h>

#define GEMM_PROTO(name, T, ...)                                                                  \
    CTRL_KERNEL_PROTO(name, __VA_ARGS__, 5, INVAL, T, alpha, IN, HitTile_##T, a, IN, HitTile_##T, \
                      b, INVAL, T, beta, IO, HitTile_##T, c);                                     \
    CTRL_KERNEL_ACCESS(name, a, CTRL_ROWS, b, CTRL_COLUMNS, c, CTRL_BLOCK)

/* The library kinds and the FPGA's need a stride of 1 along each row. */
#ifdef CTRL_KERNELS_HAVE_CUBLAS
#define GEMM_KINDS 5, GENERIC, GPU, FPGA, CPULIB, CUDALIB
#else
#define GEMM_KINDS 4, GENERIC, GPU, FPGA, CPULIB
#endif
GEMM_PROTO(gemm_float, float, GEMM_KINDS);
GEMM_PROTO(gemm_double, double, GEMM_KINDS);

/* With fewer kinds, so that one can run where the runtime would choose another. */
GEMM_PROTO(gemm_float_generic, float, 1, GENERIC);
GEMM_PROTO(gemm_double_generic, double, 1, GENERIC);
GEMM_PROTO(gemm_float_gpu, float, 1, GPU);
GEMM_PROTO(gemm_double_gpu, double, 1, GPU);
GEMM_PROTO(gemm_float_openblas, float, 2, GENERIC, CPULIB);
GEMM_PROTO(gemm_double_openblas, double, 2, GENERIC, CPULIB);

#endif
