/* The OpenMP loops. loops.c is compiled once for each instruction set. */
#ifndef CTRL_BASELINES_OPENMP_LOOPS_H
#define CTRL_BASELINES_OPENMP_LOOPS_H

#include <stdint.h>

typedef struct HotspotConstants {
    float gain, gx, gy, gz;
} HotspotConstants;

/* Each makes `passes` passes in one parallel region, with a barrier after each. */
typedef struct Loops {
    /* The result is in `temp` after an even number of passes. */
    void (*hotspot)(int64_t passes, int64_t rows, int64_t cols, HotspotConstants constants,
                    const float *power, float *temp, float *next);
    /* A negative threshold asks for the gradient's magnitude. */
    void (*sobel)(int64_t passes, int64_t rows, int64_t cols, int threshold, const uint8_t *in,
                  uint8_t *out);
    void (*saxpy)(int64_t passes, int64_t count, float a, const float *x, float *y);
    /* Returns the last pass's gosa. `next` starts with the faces of `p`, and the twelve arrays of
     * coefficients are `apart`. */
    double (*himeno)(int64_t passes, int64_t planes, int64_t rows, int64_t cols, int64_t apart,
                     const float *coefficients, float *p, float *next);
} Loops;

#ifdef __cplusplus
extern "C" {
#endif
extern const Loops loops_portable, loops_avx2, loops_avx512_ymm, loops_avx512_zmm;
#ifdef __cplusplus
}
#endif

#endif
