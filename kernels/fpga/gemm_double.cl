#define CTRL_FPGA_KERNEL_FILE
#define NAME gemm_double
#define REAL double
#include "gemm.h"
