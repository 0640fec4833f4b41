// GEMM's seeded input and its serial reference, for T of float or double.
#pragma once

#include <apps/common/work.hpp>

#include <cstdint>

namespace bench {

// A step is C = alpha A B + beta C, on square matrices.
template <class T>
struct GemmProblem {
    enum Matrix { a, b, c };
    static constexpr T alpha = 1.5, beta = -0.5;

    int64_t size;

    Work work() const { return Work{2.0 * size, 4 * sizeof(T)} * (double(size) * size); }

    // Writes a matrix's rows from `first` up to `end` at the start of `values`.
    void fill(Matrix matrix, int64_t first, int64_t end, T *values) const;

    // Throws unless `result` is C after so many steps. Returns the largest error of an element.
    double check(const T *result, int64_t steps) const;
};

} // namespace bench
