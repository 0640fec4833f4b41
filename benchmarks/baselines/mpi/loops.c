#include "loops.h"

#include <baselines/openmp/rows.h>

static void hotspot(int64_t first, int64_t end, int64_t cols, HotspotConstants constants,
                    const float *power, const float *temp, float *next) {
    for (int64_t at = first * cols; at < end * cols; at += cols)
        hotspot_row(cols, constants, power + at, temp + at - cols, temp + at, temp + at + cols,
                    next + at);
}

static double himeno(int64_t first, int64_t end, int64_t rows, int64_t cols, int64_t apart,
                     const float *coefficients, const float *p, float *next) {
    const int64_t area = rows * cols;
    double gosa = 0;
    for (int64_t plane = first * area; plane < end * area; plane += area)
        for (int64_t at = plane + cols; at < plane + area - cols; at += cols)
            gosa += himeno_row(cols, area, apart, coefficients + at, p + at, next + at);
    return gosa;
}

const SlabLoops LOOPS = {hotspot, himeno};
