// The host's copy of a grid, in one run for each of OpenMP's threads.
#pragma once

#include <omp.h>

#include <algorithm>

namespace bench::opencl {

template <class T>
void copy_rows(T *to, const T *from, size_t rows, size_t cols) {
    const size_t cells = rows * cols, share = (rows / omp_get_max_threads() + 1) * cols;
#pragma omp parallel for
    for (size_t first = 0; first < cells; first += share)
        std::copy_n(from + first, std::min(share, cells - first), to + first);
}

} // namespace bench::opencl
