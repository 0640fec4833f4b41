#define CTRL_FPGA_KERNEL_FILE
#include "prototypes.h"

CTRL_KERNEL(cross_banks, FPGA, PIPELINE(TASK, BANK(from, 1), BANK(to, 2)), KTILE(int, from),
            KTILE(int, to)) {
    for (int i = 0; i < threadCount.x; i++)
        hit(to, i) = hit(from, i) + 1;
}
