#define CTRL_FPGA_KERNEL_FILE
#include "converters.h"

CTRL_IO_CHANNEL(uint16_t, dac, 0, DAC_PORT);

CTRL_KERNEL(generate, FPGA, PIPELINE(TASK), int cycles, KTILE(uint16_t, cycle)) {
    for (int n = 0; n < cycles; n++)
        for (int i = 0; i < hit_tileDimCard(cycle, 0); i++)
            ctrl_send(dac, hit(cycle, i));
}
