#define CTRL_FPGA_KERNEL_FILE
#include "converters.h"

CTRL_IO_CHANNEL(uint16_t, adc, 0, ADC_PORT);

CTRL_KERNEL(capture, FPGA, PIPELINE(TASK), KTILE(uint16_t, samples)) {
    for (int i = 0; i < hit_tileDimCard(samples, 0); i++)
        hit(samples, i) = ctrl_receive(adc);
}
