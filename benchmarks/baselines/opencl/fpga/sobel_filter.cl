// The shift-register kernel of kernels/fpga, with plain arguments.
#include <kernels/fpga/window.h>

// How the window reads a plane.
#define hit(plane, i, j) plane[(i) * cols + (j)]

__kernel __attribute__((max_global_work_dim(0)))
void sobel_filter(int threshold, __global const uchar *restrict in, __global uchar *restrict out,
                  int first, int rows, int cols) {
    in += first;
    out += first;
    uchar window[WINDOW] = {0};

    for (int left = -1; left < cols - 1; left += STRIP - 2) {
        for (int turn = 0; turn < (rows + 2) * (STRIP / LANES); turn++) {
            const int row = turn / (STRIP / LANES) - 1, x = turn % (STRIP / LANES) * LANES;
            SHIFT_IN(window, in, rows, cols, row, left + x);
#pragma unroll
            for (int lane = 0; lane < LANES; lane++) {
                const int i = row - 1, j = left + x + lane - 1;
                const int falling = NEAR(window, lane, 1, 1) - NEAR(window, lane, -1, -1);
                const int rising = NEAR(window, lane, -1, 1) - NEAR(window, lane, 1, -1);
                const int gx = falling + rising + 2 * (NEAR(window, lane, 0, 1) - NEAR(window, lane, 0, -1));
                const int gy = falling - rising + 2 * (NEAR(window, lane, 1, 0) - NEAR(window, lane, -1, 0));
                const bool inner = i > 0 && i < rows - 1 && j > 0 && j < cols - 1;
                const int square = inner ? gx * gx + gy * gy : 0;
                const int root = min((int)sqrt(square + 0.5f), 255);
                const int edge = square > threshold * threshold ? 255 : 0;
                if (i >= 0 && j > left && j < cols)
                    out[i * cols + j] = threshold >= 0 ? edge : root;
            }
        }
    }
}
