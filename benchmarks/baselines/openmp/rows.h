/* One row of each stencil, vectorised by hand. */
#ifndef CTRL_BASELINES_OPENMP_ROWS_H
#define CTRL_BASELINES_OPENMP_ROWS_H

#include "loops.h"

static inline float hotspot_cell(HotspotConstants c, float power, float t, float north, float south,
                                 float west, float east) {
    return t + c.gain * (power + (north + south - 2 * t) * c.gy + (east + west - 2 * t) * c.gx +
                         (80 - t) * c.gz);
}

/* Needs two columns or more. */
static inline void hotspot_row(int64_t cols, HotspotConstants c, const float *restrict power,
                               const float *restrict up, const float *restrict t,
                               const float *restrict down, float *restrict out) {
    const int64_t last = cols - 1;
    out[0] = hotspot_cell(c, power[0], t[0], up[0], down[0], t[0], t[1]);
#pragma omp simd
    for (int64_t j = 1; j < last; j++)
        out[j] = hotspot_cell(c, power[j], t[j], up[j], down[j], t[j - 1], t[j + 1]);
    out[last] = hotspot_cell(c, power[last], t[last], up[last], down[last], t[last - 1], t[last]);
}

/* A row off the grid's faces, whose planes are `plane` apart. Its twelve rows of coefficients, a0
 * to a3, b0 to b2, c0 to c2, the source and the mask, are `apart`. Returns its share of gosa. */
static inline float himeno_row(int64_t cols, int64_t plane, int64_t apart,
                               const float *restrict coefficients, const float *restrict p,
                               float *restrict out) {
    const float *a = coefficients, *b = a + 4 * apart, *c = b + 3 * apart, *rest = c + 3 * apart;
    const float *above = p + plane, *below = p - plane;
    float gosa = 0;
#pragma omp simd reduction(+ : gosa)
    for (int64_t k = 1; k < cols - 1; k++) {
        const int64_t north = k + cols, south = k - cols;
        const float s0 =
            a[k] * above[k] + a[apart + k] * p[north] + a[2 * apart + k] * p[k + 1] +
            b[k] * (above[north] - above[south] - below[north] + below[south]) +
            b[apart + k] * (p[north + 1] - p[south + 1] - p[north - 1] + p[south - 1]) +
            b[2 * apart + k] * (above[k + 1] - below[k + 1] - above[k - 1] + below[k - 1]) +
            c[k] * below[k] + c[apart + k] * p[south] + c[2 * apart + k] * p[k - 1] + rest[k];
        const float ss = (s0 * a[3 * apart + k] - p[k]) * rest[apart + k];
        gosa += ss * ss;
        out[k] = p[k] + 0.8f * ss;
    }
    return gosa;
}

#endif
