/* Captures a signal from an ADC, generates one on a DAC, then passes the one through to the other.
 *
 * On Intel's emulator the converters are files in the current folder, so this program can play the
 * outside world too, and check what reaches it. */
#define _POSIX_C_SOURCE 200809L
#include "converters.h"

#include <stdio.h>
#include <time.h>

CTRL_KERNEL_PROTO(capture, 1, FPGA, 1, OUT, HitTile_uint16_t, samples);
CTRL_KERNEL_PROTO(generate, 1, FPGA, 2, INVAL, int, cycles, IN, HitTile_uint16_t, cycle);
CTRL_KERNEL_PROTO(listen, 1, FPGA, 0);
CTRL_KERNEL_PROTO(speak, 1, FPGA, 0);

enum { PERIOD = 50, CYCLES = 8, SAMPLES = PERIOD * CYCLES };

static uint16_t sine(int i) {
    return (uint16_t)(FULL_SCALE / 2.0 * (1 + sin(2 * acos(-1) * (i % PERIOD) / PERIOD)));
}

static bool feed_adc(void) {
    uint16_t samples[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        samples[i] = sine(i);
    FILE *file = fopen(ADC_PORT, "wb");
    if (!file)
        return false;
    const bool written = fwrite(samples, sizeof samples, 1, file) == 1;
    return fclose(file) == 0 && written;
}

/* How many samples at the start of the DAC's file are the sine's, upright or inverted. */
static int count_on_dac(bool inverted) {
    FILE *file = fopen(DAC_PORT, "rb");
    int count = 0;
    for (uint16_t sample; file && fread(&sample, sizeof sample, 1, file) == 1; count++)
        if (sample != (inverted ? FULL_SCALE - sine(count) : sine(count)))
            break;
    if (file)
        fclose(file);
    return count;
}

int main(void) {
    PCtrl ctrl = Ctrl_Open("fpga:0", CTRL_POLICY_SYNC);
    const bool emulated = Ctrl_Device(ctrl).emulator;
    if (emulated && !feed_adc()) {
        perror(ADC_PORT);
        return 1;
    }
    const Ctrl_Thread one = Ctrl_Threads(1);

    HitTile_uint16_t samples = Ctrl_Alloc(ctrl, uint16_t, hitNewShapeSize(SAMPLES));
    Ctrl_Launch(ctrl, capture, one, samples);
    int captured = 0;
    for (int i = 0; i < SAMPLES; i++)
        captured += hitGet(samples, i) == sine(i);

    Ctrl_Launch(ctrl, generate, one, CYCLES,
                Ctrl_Select(uint16_t, samples, hitShape((0, PERIOD - 1))));
    const int generated = emulated ? count_on_dac(false) : 0;

    /* This returns at once, even under the sync policy. */
    Ctrl_LaunchTogether(ctrl, (listen, one), (speak, one));
    const struct timespec pause = {0, 10000000};
    for (int turn = 0; turn < 3000 && !(emulated && count_on_dac(true) == SAMPLES); turn++)
        nanosleep(&pause, NULL);
    Ctrl_Stop(ctrl);

    Ctrl_Free(ctrl, samples);
    Ctrl_Destroy(ctrl);
    if (!emulated)
        return 0;
    const int passed = count_on_dac(true);
    printf("captured %d, generated %d, passed through %d\n", captured, generated, passed);
    return captured != SAMPLES || generated != SAMPLES || passed != SAMPLES;
}
