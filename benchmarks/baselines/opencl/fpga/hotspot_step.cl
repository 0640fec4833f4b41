// The shift-register kernel of kernels/fpga, with plain arguments.
#include <kernels/fpga/window.h>

// How the window reads a plane.
#define hit(plane, i, j) plane[(i) * cols + (j)]

__kernel __attribute__((max_global_work_dim(0)))
void hotspot_step(float gain, float gx, float gy, float gz, __global const float *restrict power,
                  __global const float *restrict temp, __global float *restrict next, int rows,
                  int cols) {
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
                    next[i * cols + j] =
                        t + gain * (power[i * cols + j] + down * gy + across * gx + (80 - t) * gz);
            }
        }
    }
}
