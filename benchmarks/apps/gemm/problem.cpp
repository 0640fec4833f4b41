#include "problem.hpp"

#include <apps/common/random.hpp>
#include <apps/common/tolerance.hpp>

#include <numeric>
#include <vector>

namespace bench {
namespace {

// The most multiplications that the reference spends on whole rows.
constexpr int64_t reference_budget = int64_t{1} << 31;

template <class T>
double dot(const T *row, const std::vector<double> &x) {
    return std::inner_product(x.begin(), x.end(), row, 0.0);
}

} // namespace

// A third of a multiple of 2^-31 has a full mantissa, so even products of doubles are rounded.
template <class T>
void GemmProblem<T>::fill(Matrix matrix, int64_t first, int64_t end, T *values) const {
    for (int64_t row = first; row < end; row++) {
        Random random(3 * row + matrix);
        values = std::generate_n(values, size, [&] { return random.between(-1, 1) / 3; });
    }
}

// Every row is checked by its product with a seeded vector, and as many as the budget allows
// element by element.
template <class T>
double GemmProblem<T>::check(const T *result, int64_t steps) const {
    const double kept = std::pow(double(beta), steps), added = alpha * (1 - kept) / (1 - beta);
    const double allowed = (size + 8) * std::numeric_limits<T>::epsilon();
    Tolerance element("element", allowed);
    Tolerance projection("the projection of row", allowed * std::sqrt(size));

    std::vector<T> right(size * size), left(size), start(size);
    fill(b, 0, size, right.data());
    std::vector<double> x(size), right_x(size), sums(size);
    Random random(size);
    std::ranges::generate(x, [&] { return random.bits() % 2 ? 1 : -1; });
    for (int64_t k = 0; k < size; k++)
        right_x[k] = dot(&right[k * size], x);

    // An odd stride meets every place in a work-group.
    const int64_t stride = (size * size * size / reference_budget) | 1;
    for (int64_t i = 0; i < size; i++, result += size) {
        fill(a, i, i + 1, left.data());
        fill(c, i, i + 1, start.data());
        if (i % stride == 0) {
            std::ranges::fill(sums, 0);
            for (int64_t k = 0; k < size; k++)
                for (int64_t j = 0; j < size; j++)
                    sums[j] += double(left[k]) * right[k * size + j];
            for (int64_t j = 0; j < size; j++)
                element.check(i * size + j, result[j], added * sums[j] + kept * start[j]);
        }
        projection.check(i, dot(result, x),
                         added * dot(left.data(), right_x) + kept * dot(start.data(), x));
    }
    return element.largest_error();
}

template struct GemmProblem<float>;
template struct GemmProblem<double>;

} // namespace bench
