#include "input.hpp"

#include <cmath>
#include <numbers>

namespace bench {

std::vector<double> dct_matrix(int64_t size) {
    std::vector<double> period(4 * size);
    for (int64_t i = 0; i < 4 * size; i++)
        period[i] = std::cos(std::numbers::pi * i / (2 * size));
    std::vector<double> a(size * size);
    for (int64_t i = 0; i < size; i++)
        for (int64_t j = 0; j < size; j++)
            a[i * size + j] =
                std::sqrt((i ? 2.0 : 1.0) / size) * period[(2 * j + 1) * i % (4 * size)];
    return a;
}

} // namespace bench
