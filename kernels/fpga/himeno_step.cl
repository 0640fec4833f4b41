#define CTRL_FPGA_KERNEL_FILE
#include "himeno_stream.h"

#define COEFFICIENT(n) hit(coefficients, i, n, j, k)
#define PRESSURE(di, dj, dk) NEAR(windows[di + 1], lane, dj, dk)

/* A shift register for each of three planes, so a point costs 3 reads of p in the place of 19. */
CTRL_KERNEL(himeno_step, FPGA, PIPELINE(TASK, DENSE), PARAMS(IN, IN, OUT, REDUCE_SUM),
            KHitTile_float coefficients, KHitTile_float p, KHitTile_float next,
            KHitTile_float gosa) {
    float windows[3][WINDOW] = {{0}};
    double sums[SUMS] = {0};

    for (int top = -1; top < threadCount.y - 1; top += BAND - 2) {
        for (int left = -1; left < threadCount.z - 1; left += STRIP - 2) {
            for (int head = 0; head < threadCount.x * PLANE + WINDOW_LAG; head += LANES) {
                const Place in = place_of(head), out = place_of(head - WINDOW_LAG);
#pragma unroll
                for (int plane = 0; plane < 3; plane++) {
                    SHIFT(windows[plane], WINDOW, LANES);
#pragma unroll
                    for (int lane = 0; lane < LANES; lane++)
                        windows[plane][WINDOW - LANES + lane] =
                            CLAMPED(p, in.i + plane - 1, top + in.y, left + in.x + lane);
                }
                float squares = 0;
#pragma unroll
                for (int lane = 0; lane < LANES; lane++) {
                    const int i = out.i, j = top + out.y, k = left + out.x + lane;
                    if (i >= 0 && j < threadCount.y && k < threadCount.z && off_rim(out, lane, 1)) {
                        const float residual =
                            HIMENO_INSIDE(i, j, k) ? HIMENO_RESIDUAL(COEFFICIENT, PRESSURE) : 0;
                        hit(next, i, j, k) = PRESSURE(0, 0, 0) + HIMENO_OMEGA * residual;
                        squares += residual * residual;
                    }
                }
                ADD_TO_SUMS(sums, squares);
            }
        }
    }
    ctrl_reduce(gosa, (float)total_of(sums));
}
