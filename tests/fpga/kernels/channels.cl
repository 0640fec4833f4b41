#define CTRL_FPGA_KERNEL_FILE
#include "prototypes.h"

CTRL_CHANNEL(int, link, 256);
CTRL_CHANNEL(int, counts, 64);

CTRL_FUNCTION(void pass_on(int value) { ctrl_send(link, value); });

CTRL_KERNEL(produce, FPGA, PIPELINE(TASK), KTILE(int, from)) {
    for (int i = 0; i < threadCount.x; i++)
        pass_on(hit(from, i));
}

CTRL_KERNEL(consume, FPGA, PIPELINE(TASK), KTILE(int, to)) {
    for (int i = 0; i < threadCount.x; i++)
        hit(to, i) = read_channel_intel(link);
}

CTRL_KERNEL(count_for_ever, FPGA, PIPELINE(TASK, ENDLESS), int first) {
    for (int n = first;; n++)
        ctrl_send(counts, n);
}

CTRL_KERNEL(take, FPGA, PIPELINE(TASK), KTILE(int, to)) {
    for (int i = 0; i < threadCount.x; i++)
        hit(to, i) = ctrl_receive(counts);
}

CTRL_KERNEL(spin, FPGA, PIPELINE(TASK, ENDLESS), KTILE(int, runs)) {
    while (ctrl_running()) {
    }
    hit(runs, 0) += 1;
}

CTRL_KERNEL(beside, FPGA, PIPELINE(TASK), KTILE(int, tile)) {
    hit(tile, 0) += 1;
}
