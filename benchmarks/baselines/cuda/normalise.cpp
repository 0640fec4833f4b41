#include "normalise.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#ifdef __x86_64__
#define WIDEST_VECTORS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDEST_VECTORS
#endif

namespace bench {
namespace {

// It fits the first-level cache.
constexpr size_t chunk = 4096;

struct Moments {
    float low = INFINITY, high = -INFINITY;
    double sum = 0, squares = 0;
};

// A chunk is short enough for sums in float.
WIDEST_VECTORS Moments moments_of(const float *c, size_t count) {
    float low = INFINITY, high = -INFINITY, sum = 0, squares = 0;
#pragma omp simd reduction(min : low) reduction(max : high) reduction(+ : sum, squares)
    for (size_t i = 0; i < count; i++) {
        low = c[i] < low ? c[i] : low;
        high = c[i] > high ? c[i] : high;
        sum += c[i];
        squares += c[i] * c[i];
    }
    return {low, high, sum, squares};
}

WIDEST_VECTORS void rescale(const float *c, float *m, size_t count, float low, float scale) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        m[i] = (c[i] - low) * scale;
}

} // namespace

double normalise(const HostCopy &how, const float *c, float *m, size_t count) {
    float low = INFINITY, high = -INFINITY;
    double sum = 0, squares = 0;
    const auto length = [&] { return std::sqrt(squares - low * (2 * sum - double(count) * low)); };
#pragma omp parallel num_threads(how.threads)
    {
#pragma omp for schedule(static) reduction(min : low) reduction(max : high) reduction(+ : sum, squares)
        for (size_t first = 0; first < count; first += chunk) {
            const Moments part = moments_of(c + first, std::min(chunk, count - first));
            low = std::min(low, part.low);
            high = std::max(high, part.high);
            sum += part.sum;
            squares += part.squares;
        }
        const float scale = std::copysign(1 / length(), high);
        alignas(64) std::array<float, chunk> staged;
#pragma omp for schedule(static) nowait
        for (size_t first = 0; first < count; first += chunk) {
            const size_t size = std::min(chunk, count - first);
            rescale(c + first, how.streaming ? staged.data() : m + first, size, low, scale);
            if (how.streaming)
                how.copy(m + first, staged.data(), size * sizeof(float));
        }
    }
    return length() / std::abs(high);
}

} // namespace bench
