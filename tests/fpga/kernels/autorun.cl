#define CTRL_FPGA_KERNEL_FILE
#include "prototypes.h"

CTRL_CHANNEL(int, before, 256);
CTRL_CHANNEL(int, after, 256);

CTRL_KERNEL(feed, FPGA, PIPELINE(TASK), KTILE(int, from)) {
    for (int i = 0; i < threadCount.x; i++)
        ctrl_send(before, hit(from, i));
}

CTRL_KERNEL(triple, FPGA, PIPELINE(TASK, AUTORUN)) {
    for (;;)
        ctrl_send(after, 3 * ctrl_receive(before));
}

CTRL_KERNEL(collect, FPGA, PIPELINE(TASK), KTILE(int, to)) {
    for (int i = 0; i < threadCount.x; i++)
        hit(to, i) = ctrl_receive(after);
}
