#include "loops.h"

#include <math.h>
#include <string.h>

static inline float hotspot_cell(HotspotConstants c, float power, float t, float north, float south,
                                 float west, float east) {
    return t + c.gain * (power + (north + south - 2 * t) * c.gy + (east + west - 2 * t) * c.gx +
                         (80 - t) * c.gz);
}

/* Needs two columns or more. */
static void hotspot_row(int64_t cols, HotspotConstants c, const float *restrict power,
                        const float *restrict up, const float *restrict t,
                        const float *restrict down, float *restrict out) {
    const int64_t last = cols - 1;
    out[0] = hotspot_cell(c, power[0], t[0], up[0], down[0], t[0], t[1]);
#pragma omp simd
    for (int64_t j = 1; j < last; j++)
        out[j] = hotspot_cell(c, power[j], t[j], up[j], down[j], t[j - 1], t[j + 1]);
    out[last] = hotspot_cell(c, power[last], t[last], up[last], down[last], t[last - 1], t[last]);
}

static void hotspot(int64_t passes, int64_t rows, int64_t cols, HotspotConstants constants,
                    const float *power, float *temp, float *next) {
#pragma omp parallel
    for (int64_t pass = 0; pass < passes; pass++) {
        const float *from = pass % 2 ? next : temp;
        float *to = pass % 2 ? temp : next;
#pragma omp for schedule(static)
        for (int64_t i = 0; i < rows; i++) {
            const float *row = from + i * cols;
            hotspot_row(cols, constants, power + i * cols, i > 0 ? row - cols : row, row,
                        i < rows - 1 ? row + cols : row, to + i * cols);
        }
    }
}

static inline int gradient_square(const uint8_t *up, const uint8_t *row, const uint8_t *down,
                                  int64_t j) {
    const int16_t falling = down[j + 1] - up[j - 1], rising = up[j + 1] - down[j - 1];
    const int16_t gx = falling + rising + 2 * (row[j + 1] - row[j - 1]);
    const int16_t gy = falling - rising + 2 * (down[j] - up[j]);
    return gx * gx + gy * gy;
}

static void sobel_row(int64_t cols, int threshold, const uint8_t *restrict up,
                      const uint8_t *restrict row, const uint8_t *restrict down,
                      uint8_t *restrict out) {
    out[0] = out[cols - 1] = 0;
    if (threshold >= 0) {
#pragma omp simd
        for (int64_t j = 1; j < cols - 1; j++)
            out[j] = gradient_square(up, row, down, j) > threshold * threshold ? 255 : 0;
        return;
    }
#pragma omp simd
    for (int64_t j = 1; j < cols - 1; j++) {
        const int root = (int)sqrtf((float)gradient_square(up, row, down, j));
        out[j] = root < 255 ? root : 255;
    }
}

static void sobel(int64_t passes, int64_t rows, int64_t cols, int threshold, const uint8_t *in,
                  uint8_t *out) {
#pragma omp parallel
    for (int64_t pass = 0; pass < passes; pass++) {
#pragma omp for schedule(static)
        for (int64_t i = 0; i < rows; i++) {
            const uint8_t *row = in + i * cols;
            if (i == 0 || i == rows - 1)
                memset(out + i * cols, 0, cols);
            else
                sobel_row(cols, threshold, row - cols, row, row + cols, out + i * cols);
        }
    }
}

static void saxpy(int64_t passes, int64_t count, float a, const float *x, float *y) {
#pragma omp parallel firstprivate(a, x, y)
    for (int64_t pass = 0; pass < passes; pass++) {
#pragma omp for simd schedule(simd : static)
        for (int64_t i = 0; i < count; i++)
            y[i] += a * x[i];
    }
}

const Loops LOOPS = {hotspot, sobel, saxpy};
