#include "problem.hpp"

#include <apps/common/quote.hpp>
#include <apps/common/random.hpp>
#include <apps/common/tolerance.hpp>

#include <cfloat>
#include <charconv>

namespace bench {
namespace {

enum Array { a0, a1, a2, a3, b0, b1, b2, c0, c1, c2, source, mask, arrays };

// The weights of a point's neighbours add up to less than 1 in size, so the iteration converges.
void fill_randomly(Random &random, int64_t area, int64_t pitch, float *pressure,
                   float *coefficients) {
    for (int64_t at = 0; at < area; at++) {
        double weights = 0;
        for (const Array array : {a0, a1, a2, c0, c1, c2})
            weights += coefficients[array * pitch + at] = random.between(0.5, 1.5);
        for (const Array array : {b0, b1, b2})
            weights += 4 * std::abs(coefficients[array * pitch + at] = random.between(-0.1, 0.1));
        coefficients[a3 * pitch + at] = random.between(0.95, 1) / weights;
        coefficients[source * pitch + at] = random.between(-1, 1);
        coefficients[mask * pitch + at] = random.between(0.25, 1);
        pressure[at] = random.between(-1, 1);
    }
}

// One row off the faces. Returns the sum of its squared residuals.
double relax_row(const HimenoProblem &size, const float *coefficients, const double *row,
                 double *__restrict out) {
    const int64_t j = size.cols, i = size.rows * j;
    double squares = 0;
    for (int64_t k = 1; k < size.cols - 1; k++) {
        const double *p = row + k;
        const auto weight = [&](Array array) -> double {
            return coefficients[array * size.pitch() + k];
        };
        const auto twist = [&](int64_t u, int64_t v) {
            return p[u + v] - p[u - v] - p[v - u] + p[-u - v];
        };
        const double sum = weight(a0) * p[i] + weight(c0) * p[-i] + weight(a1) * p[j] +
                           weight(c1) * p[-j] + weight(a2) * p[1] + weight(c2) * p[-1] +
                           weight(b0) * twist(i, j) + weight(b1) * twist(j, 1) +
                           weight(b2) * twist(i, 1) + weight(source);
        const double residual = (sum * weight(a3) - *p) * weight(mask);
        out[k] = *p + 0.8 * residual;
        squares += residual * residual;
    }
    return squares;
}

} // namespace

void HimenoProblem::fill(int64_t first, int64_t end, float *pressure, float *coefficients) const {
    constexpr float standard[arrays] = {1, 1, 1, 1.0f / 6, 0, 0, 0, 1, 1, 1, 0, 1};
    const int64_t area = rows * cols;
    for (int64_t i = first; i < end; i++, pressure += area, coefficients += arrays * pitch()) {
        if (Random numbers(i); random) {
            fill_randomly(numbers, area, pitch(), pressure, coefficients);
            continue;
        }
        std::fill_n(pressure, area, double(i * i) / double((planes - 1) * (planes - 1)));
        for (int array = 0; array < arrays; array++)
            std::fill_n(coefficients + array * pitch(), area, standard[array]);
    }
}

HimenoProblem himeno_problem(const std::string &size, bool random) {
    constexpr int64_t most = 100'000;
    constexpr std::string_view letters = "SsMmLl";
    if (size.size() == 1 && letters.find(size) != std::string::npos) {
        const int64_t side = 64 << letters.find(size) / 2;
        return {side, side, 2 * side, random};
    }
    HimenoProblem problem{0, 0, 0, random};
    const char *next = size.c_str(), *end = next + size.size();
    for (int64_t *extent : {&problem.planes, &problem.rows, &problem.cols}) {
        next = std::from_chars(next, end, *extent).ptr;
        const bool ends = extent == &problem.cols ? next == end : *next == 'x' || *next == 'X';
        if (!ends || *extent < 3 || *extent > most)
            throw std::runtime_error(
                fmt::format("{} is not S, M, L, or three extents from 3 to {} as in 65x65x129",
                            quote(size), most));
        next++;
    }
    return problem;
}

HimenoReference::HimenoReference(const HimenoProblem &problem, const float *pressure,
                                 const float *coefficients, int64_t steps,
                                 const std::function<void()> &on_step)
    : steps_(steps), pressure_(pressure, pressure + problem.points()) {
    const int64_t area = problem.rows * problem.cols;
    std::vector<double> next = pressure_;
    for (int64_t step = 0; step < steps; step++) {
        gosa_ = 0;
        for (int64_t i = 1; i < problem.planes - 1; i++)
            for (int64_t row = problem.cols; row < area - problem.cols; row += problem.cols)
                gosa_ += relax_row(problem, coefficients + i * arrays * problem.pitch() + row,
                                   &pressure_[i * area + row], &next[i * area + row]);
        pressure_.swap(next);
        if (on_step)
            on_step();
    }
}

// The pressures are about 1 in size, so each step rounds a point, and its residual, by about an
// epsilon.
double HimenoReference::check(const float *pressure, double gosa) const {
    Tolerance point("the pressure at point", (steps_ + 4) * FLT_EPSILON);
    for (size_t at = 0; at < pressure_.size(); at++)
        point.check(at, pressure[at], pressure_[at]);
    const double norm = std::sqrt(gosa_);
    Tolerance("the root of gosa at step", 1e-4 * norm + FLT_EPSILON * std::sqrt(pressure_.size()))
        .check(steps_, std::sqrt(gosa), norm);
    return point.largest_error();
}

} // namespace bench
