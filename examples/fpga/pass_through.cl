/* From one converter to the other, with no memory between them. */
#define CTRL_FPGA_KERNEL_FILE
#include "converters.h"

CTRL_IO_CHANNEL(uint16_t, adc, 0, ADC_PORT);
CTRL_IO_CHANNEL(uint16_t, dac, 0, DAC_PORT);
CTRL_CHANNEL(uint16_t, incoming, 1024);
CTRL_CHANNEL(uint16_t, outgoing, 1024);

CTRL_KERNEL(listen, FPGA, PIPELINE(TASK, ENDLESS)) {
    for (;;)
        ctrl_send(incoming, ctrl_receive(adc));
}

CTRL_KERNEL(invert, FPGA, PIPELINE(TASK, AUTORUN)) {
    for (;;)
        ctrl_send(outgoing, FULL_SCALE - ctrl_receive(incoming));
}

CTRL_KERNEL(speak, FPGA, PIPELINE(TASK, ENDLESS)) {
    for (;;)
        ctrl_send(dac, ctrl_receive(outgoing));
}
