#define CTRL_FPGA_KERNEL_FILE
#include "prototypes.h"

CTRL_KERNEL(stamp, FPGA, PIPELINE(NDRANGE), KTILE(int, tile)) {
    CTRL_INIT_KTILE(tile, int);
    hit(tile, threadId.x, threadId.y) = 10 * hit(tile, threadId.x, threadId.y) + CTRL_SIMD * CTRL_CU;
}
