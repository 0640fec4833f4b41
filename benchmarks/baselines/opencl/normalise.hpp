// MatPow's host work, in two passes on OpenMP's threads.
#pragma once

#include <cmath>
#include <cstddef>

namespace bench::opencl {

// Returns the norm that it divided by.
inline double normalise(const float *c, float *m, size_t count) {
    float low = INFINITY, high = -INFINITY;
    double sum = 0, squares = 0;
#pragma omp parallel for simd reduction(min : low) reduction(max : high) reduction(+ : sum, squares)
    for (size_t i = 0; i < count; i++) {
        low = c[i] < low ? c[i] : low;
        high = c[i] > high ? c[i] : high;
        sum += c[i];
        squares += double(c[i]) * c[i];
    }
    const double norm = std::sqrt(squares - low * (2 * sum - double(count) * low)) / std::abs(high);
    const float scale = 1 / (high * norm);
#pragma omp parallel for simd
    for (size_t i = 0; i < count; i++)
        m[i] = (c[i] - low) * scale;
    return norm;
}

} // namespace bench::opencl
