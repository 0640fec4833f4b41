// MatPow's host work, on OpenMP's threads.
#pragma once

#include <cmath>
#include <cstddef>

namespace bench::opencl {

// Returns the norm that it divided by.
inline double normalise(const float *c, float *m, size_t count) {
    float low = INFINITY, high = -INFINITY;
#pragma omp parallel for simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < count; i++) {
        low = c[i] < low ? c[i] : low;
        high = c[i] > high ? c[i] : high;
    }
    double squares = 0;
#pragma omp parallel for simd reduction(+ : squares)
    for (size_t i = 0; i < count; i++) {
        m[i] = (c[i] - low) / high;
        squares += m[i] * m[i];
    }
    const float scale = 1 / std::sqrt(squares);
#pragma omp parallel for simd
    for (size_t i = 0; i < count; i++)
        m[i] *= scale;
    return std::sqrt(squares);
}

} // namespace bench::opencl
