/* Some rows of one step of each stencil. loops.c is compiled once for each instruction set. */
#ifndef CTRL_BASELINES_MPI_LOOPS_H
#define CTRL_BASELINES_MPI_LOOPS_H

#include <baselines/openmp/loops.h>

/* Each covers the rows or planes from `first` up to `end`, and reads one more on either side. */
typedef struct SlabLoops {
    void (*hotspot)(int64_t first, int64_t end, int64_t cols, HotspotConstants constants,
                    const float *power, const float *temp, float *next);
    double (*himeno)(int64_t first, int64_t end, int64_t rows, int64_t cols, int64_t apart,
                     const float *coefficients, const float *p, float *next);
} SlabLoops;

#ifdef __cplusplus
extern "C" {
#endif
extern const SlabLoops slabs_portable, slabs_avx2, slabs_avx512_ymm, slabs_avx512_zmm;
#ifdef __cplusplus
}
#endif

#endif
