/* The product in one kind each, so that it can run where the runtime would choose another. */
#ifndef CTRL_KERNELS_MATMUL_KINDS_H
#define CTRL_KERNELS_MATMUL_KINDS_H

#include <kernels/matmul.h>

MATMUL_PROTO(matmul_generic, 1, GENERIC);
MATMUL_PROTO(matmul_gpu, 1, GPU);

#endif
