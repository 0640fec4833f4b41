#include "reference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <stdexcept>

namespace bench {
namespace {

double largest_magnitude(const std::vector<double> &values) {
    double largest = 0;
    for (const double value : values)
        largest = std::max(largest, std::abs(value));
    return largest;
}

} // namespace

HotspotReference::HotspotReference(const HotspotInput &input, int64_t steps,
                                   const std::function<void(int64_t)> &on_step)
    : cols_(input.cols), temp_(input.temp.begin(), input.temp.end()) {
    const int64_t rows = input.rows, cols = input.cols;
    const double h = 0.016 / rows, w = 0.016 / cols, t = 0.0005, k = 100;
    const double cap = 0.5 * 1.75e6 * t * w * h;
    const double rx = w / (2 * k * t * h), ry = h / (2 * k * t * w), rz = t / (k * h * w);
    const double dt =
        std::min(0.001 * 0.5 * t * 1.75e6 / 3e6, 0.9 * cap / (2 / rx + 2 / ry + 1 / rz));
    const double start_peak = largest_magnitude(temp_);

    std::vector<double> next(temp_.size());
    for (int64_t step = 1; step <= steps; step++) {
        for (int64_t row = 0; row < rows; row++)
            for (int64_t col = 0; col < cols; col++) {
                const int64_t cell = row * cols + col;
                const double here = temp_[cell];
                const double north = row == 0 ? here : temp_[cell - cols];
                const double south = row == rows - 1 ? here : temp_[cell + cols];
                const double west = col == 0 ? here : temp_[cell - 1];
                const double east = col == cols - 1 ? here : temp_[cell + 1];
                const double flow = input.power[cell] + (north + south - 2 * here) / ry +
                                    (east + west - 2 * here) / rx + (80 - here) / rz;
                next[cell] = here + dt / cap * flow;
            }
        temp_.swap(next);
        if (on_step)
            on_step(step);
    }
    // A step rounds by about an ulp, and the scheme is stable, so errors at worst add up.
    tolerance_ = FLT_EPSILON * (steps + 4) * std::max({start_peak, largest_magnitude(temp_), 80.0});
}

double HotspotReference::check(std::span<const float> result) const {
    double largest = 0;
    for (size_t cell = 0; cell < temp_.size(); cell++) {
        const double error = std::abs(result[cell] - temp_[cell]);
        if (!(error <= tolerance_))
            throw std::runtime_error(fmt::format("verification failed: row {}, column {} is "
                                                 "{:.9g}, and should be {:.9g} within {:.2g}",
                                                 cell / cols_, cell % cols_, result[cell],
                                                 temp_[cell], tolerance_));
        largest = std::max(largest, error);
    }
    return largest;
}

} // namespace bench
