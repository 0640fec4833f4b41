/* What the host and the three kernel files share. */
#ifndef CONVERTERS_H
#define CONVERTERS_H

#include <ctrl/ctrl.h>

Ctrl_NewType(uint16_t);

/* The chan_id of each converter in the board's board_spec.xml. The emulator takes them for files.
 */
#define ADC_PORT "ch_adc_read"
#define DAC_PORT "ch_dac_write"

#define FULL_SCALE 16383 /* the converters have 14 bits */

#endif
