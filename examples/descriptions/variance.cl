// The sample variance of 10,000 floats, divided by n - 1. One work-item does it all.
#define N 10000
#define LANES 16

// The sum of (x - centre) or of its squares. Separate sums keep a pipeline full, and the error low.
static float deviations(__global const float *restrict x, float centre, bool squared) {
    float sums[LANES] = {0};
    for (int i = 0; i < N; i += LANES) {
#pragma unroll
        for (int lane = 0; lane < LANES; lane++) {
            const float d = x[i + lane] - centre;
            sums[lane] += squared ? d * d : d;
        }
    }
    float total = 0;
    for (int lane = 0; lane < LANES; lane++)
        total += sums[lane];
    return total;
}

__kernel void variance(__global const float *restrict x, __global float *restrict result) {
    const float mean = x[0] + deviations(x, x[0], false) / N;
    *result = deviations(x, mean, true) / (N - 1);
}
