#include "rows.h"

#include <math.h>
#include <string.h>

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

static double himeno(int64_t passes, int64_t planes, int64_t rows, int64_t cols, int64_t apart,
                     const float *coefficients, float *p, float *next) {
    double gosa = 0;
#pragma omp parallel reduction(+ : gosa)
    for (int64_t pass = 0; pass < passes; pass++) {
        const float *from = pass % 2 ? next : p;
        float *to = pass % 2 ? p : next;
        gosa = 0;
#pragma omp for collapse(2) schedule(static)
        for (int64_t i = 1; i < planes - 1; i++)
            for (int64_t j = 1; j < rows - 1; j++) {
                const int64_t at = (i * rows + j) * cols;
                gosa += himeno_row(cols, rows * cols, apart, coefficients + at, from + at, to + at);
            }
    }
    return gosa;
}

const Loops LOOPS = {hotspot, sobel, saxpy, himeno};
