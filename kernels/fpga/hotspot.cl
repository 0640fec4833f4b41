#define CTRL_FPGA_KERNEL_FILE
#include "window.h"

#include <kernels/types.h>

CTRL_KERNEL(hotspot_step, FPGA, PIPELINE(TASK, DENSE), PARAMS(INVAL, INVAL, INVAL, INVAL, IN, IN, OUT),
            float gain, float gx, float gy, float gz, KHitTile_float power, KHitTile_float temp,
            KHitTile_float next) {
    CTRL_INIT_KTILE(power, float);
    CTRL_INIT_KTILE(temp, float);
    CTRL_INIT_KTILE(next, float);
    const int rows = threadCount.x, cols = threadCount.y;
    float window[WINDOW] = {0};

    for (int left = -1; left < cols - 1; left += STRIP - 2) {
        for (int turn = 0; turn < (rows + 2) * (STRIP / LANES); turn++) {
            const int row = turn / (STRIP / LANES) - 1, x = turn % (STRIP / LANES) * LANES;
            SHIFT_IN(window, temp, rows, cols, row, left + x);
#pragma unroll
            for (int lane = 0; lane < LANES; lane++) {
                const int i = row - 1, j = left + x + lane - 1;
                const float t = NEAR(window, lane, 0, 0);
                const float down = NEAR(window, lane, -1, 0) + NEAR(window, lane, 1, 0) - 2 * t;
                const float across = NEAR(window, lane, 0, 1) + NEAR(window, lane, 0, -1) - 2 * t;
                if (i >= 0 && j > left && j < cols)
                    hit(next, i, j) =
                        t + gain * (hit(power, i, j) + down * gy + across * gx + (80 - t) * gz);
            }
        }
    }
}
