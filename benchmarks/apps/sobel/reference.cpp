#include "reference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace bench {
namespace {

int filtered(PlaneSize size, const uint8_t *in, int64_t row, int64_t col, int threshold) {
    constexpr int weights[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};
    if (row == 0 || col == 0 || row == size.rows - 1 || col == size.cols - 1)
        return 0;
    double gx = 0, gy = 0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            const int pixel = in[(row + i - 1) * size.cols + col + j - 1];
            gx += weights[i][j] * pixel;
            gy += weights[j][i] * pixel;
        }
    const double magnitude = std::sqrt(gx * gx + gy * gy);
    if (threshold >= 0)
        return magnitude > threshold ? 255 : 0;
    return std::min(255, int(magnitude));
}

} // namespace

std::string sobel_mismatch(PlaneSize size, const uint8_t *in, const uint8_t *out, int threshold) {
    for (int64_t row = 0; row < size.rows; row++)
        for (int64_t col = 0; col < size.cols; col++) {
            const int expected = filtered(size, in, row, col, threshold);
            if (const int found = out[row * size.cols + col]; found != expected)
                return fmt::format("row {}, column {} is {}, and should be {}", row, col, found,
                                   expected);
        }
    return {};
}

} // namespace bench
