#define CTRL_FPGA_KERNEL_FILE
#include "himeno_stream.h"

#define STAGES 2
/* How far a stage's output is behind its input. */
#define LAG (PLANE + WINDOW_LAG)

#define COEFFICIENT(n) point[n]
#define PRESSURE(di, dj, dk) NEAR(windows[stage][di + 1], lane, dj, dk)

/* Temporal blocking on top of the shift registers. Each stage takes a step: it delays its input by
 * one plane and by two in on-chip memory, and streams its result into the next stage, which gets
 * the coefficients through a delay line too. So two steps read each array once. */
CTRL_KERNEL(himeno_pass, FPGA, PIPELINE(TASK, DENSE), PARAMS(INVAL, IN, IN, OUT, REDUCE_SUM),
            int steps, KHitTile_float coefficients, KHitTile_float p, KHitTile_float next,
            KHitTile_float gosa) {
    CTRL_LOCAL float planes[STAGES][2][PLANE / LANES][LANES];
    CTRL_LOCAL float delayed[LAG / LANES][LANES][HIMENO_ARRAYS];
    float windows[STAGES][3][WINDOW] = {{{0}}};
    double sums[SUMS] = {0};

    for (int top = -STAGES; top < threadCount.y - STAGES; top += BAND - 2 * STAGES) {
        for (int left = -STAGES; left < threadCount.z - STAGES; left += STRIP - 2 * STAGES) {
            for (int head = 0, tap = 0; head < threadCount.x * PLANE + STAGES * LAG;
                 head += LANES, tap = tap + 1 < LAG / LANES ? tap + 1 : 0) {
                const Place in = place_of(head);
                const int slot = (uint)head % PLANE / LANES;
#pragma unroll
                for (int window = 0; window < 3 * STAGES; window++)
                    SHIFT(windows[window / 3][window % 3], WINDOW, LANES);

                float cells[LANES], waiting[LANES][HIMENO_ARRAYS], squares = 0;
#pragma unroll
                for (int lane = 0; lane < LANES; lane++)
                    cells[lane] = CLAMPED(p, in.i, top + in.y, left + in.x + lane);
#pragma unroll
                for (int stage = 0; stage < STAGES; stage++) {
#pragma unroll
                    for (int lane = 0; lane < LANES; lane++) {
                        const int newest = WINDOW - LANES + lane;
                        windows[stage][0][newest] = planes[stage][0][slot][lane];
                        windows[stage][1][newest] = planes[stage][1][slot][lane];
                        windows[stage][2][newest] = cells[lane];
                        planes[stage][0][slot][lane] = windows[stage][1][newest];
                        planes[stage][1][slot][lane] = cells[lane];
                    }
                    const Place out = place_of(head - (stage + 1) * LAG);
#pragma unroll
                    for (int lane = 0; lane < LANES; lane++) {
                        const int i = out.i, j = top + out.y, k = left + out.x + lane;
                        const bool inside = HIMENO_INSIDE(i, j, k);
                        float point[HIMENO_ARRAYS];
#pragma unroll
                        for (int n = 0; n < HIMENO_ARRAYS; n++) {
                            if (stage == 0) {
                                point[n] = inside ? hit(coefficients, i, n, j, k) : 0;
                                waiting[lane][n] = delayed[tap][lane][n];
                                delayed[tap][lane][n] = point[n];
                            } else {
                                point[n] = waiting[lane][n];
                            }
                        }
                        const float residual =
                            inside && stage < steps ? HIMENO_RESIDUAL(COEFFICIENT, PRESSURE) : 0;
                        cells[lane] = PRESSURE(0, 0, 0) + HIMENO_OMEGA * residual;
                        const bool owned = off_rim(out, lane, STAGES);
                        if (owned && stage == steps - 1)
                            squares += residual * residual;
                        if (owned && stage == STAGES - 1 && i >= 0 && j < threadCount.y &&
                            k < threadCount.z)
                            hit(next, i, j, k) = cells[lane];
                    }
                }
                ADD_TO_SUMS(sums, squares);
            }
        }
    }
    ctrl_reduce(gosa, (float)total_of(sums));
}
