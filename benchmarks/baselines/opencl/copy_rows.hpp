// The host's copy of a grid or a plane, on OpenMP's threads.
#pragma once

#include <cstring>

namespace bench::opencl {

template <class T>
void copy_rows(T *to, const T *from, size_t rows, size_t cols) {
#pragma omp parallel for
    for (size_t row = 0; row < rows; row++)
        std::memcpy(to + row * cols, from + row * cols, cols * sizeof(T));
}

} // namespace bench::opencl
