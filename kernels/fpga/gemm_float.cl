#define CTRL_FPGA_KERNEL_FILE
#define NAME gemm_float
#define REAL float
#include "gemm.h"
