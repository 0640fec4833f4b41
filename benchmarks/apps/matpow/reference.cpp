#include "reference.hpp"
#include "input.hpp"

#include <apps/common/random.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace bench {
namespace {

using Values = std::vector<double>;

constexpr double most_residual = 3e-5;
constexpr double tolerance = 1e-3;
// Beyond this many multiplications the serial products would take minutes. The norms are then
// worked out from the powers seen, for which the residuals vouch.
constexpr double most_work = 4e10;

double length(const Values &values) {
    double sum = 0;
    for (const double value : values)
        sum += value * value;
    return std::sqrt(sum);
}

Values times_vector(const Values &matrix, const Values &x) {
    Values y(x.size());
    for (size_t i = 0; i < x.size(); i++)
        for (size_t j = 0; j < x.size(); j++)
            y[i] += matrix[i * x.size() + j] * x[j];
    return y;
}

Values times_matrix(const Values &left, const Values &right, int64_t n) {
    Values product(left.size());
    for (int64_t i = 0; i < n; i++)
        for (int64_t k = 0; k < n; k++) {
            const double factor = left[i * n + k];
            for (int64_t j = 0; j < n; j++)
                product[i * n + j] += factor * right[k * n + j];
        }
    return product;
}

// Turns a power into M, and returns the norm that it divided by.
double normalise(Values &matrix) {
    const auto [low, high] = std::ranges::minmax(matrix);
    for (double &value : matrix)
        value = (value - low) / high;
    const double norm = length(matrix);
    for (double &value : matrix)
        value /= norm;
    return norm;
}

[[noreturn]] void fail(const std::string &cause) {
    throw std::runtime_error("verification failed: " + cause);
}

} // namespace

MatPowReference::MatPowReference(int64_t size) : size_(size), a_(dct_matrix(size)), x_(size) {
    Random random(3);
    for (double &value : x_)
        value = random.between(-1, 1);
    expected_product_ = times_vector(a_, x_);
}

void MatPowReference::see(const float *power) {
    recomputed_ = false;
    m_.assign(power, power + size_ * size_);
    expected_product_ = times_vector(a_, expected_product_);
    Values difference = times_vector(m_, x_);
    for (int64_t i = 0; i < size_; i++)
        difference[i] -= expected_product_[i];
    residuals_.push_back(length(difference) / length(x_));
    norms_.push_back(normalise(m_));
}

void MatPowReference::recompute(const std::function<void()> &on_step) {
    Values power = a_;
    for (double &norm : norms_) {
        power = times_matrix(power, a_, size_);
        m_ = power;
        norm = normalise(m_);
        if (on_step)
            on_step();
    }
}

double MatPowReference::check(std::span<const double> norms, const float *last_m,
                              const std::function<void()> &on_step) {
    if (norms.empty() || norms.size() != norms_.size())
        fail(fmt::format("the host saw {} powers for {} norms", norms_.size(), norms.size()));
    for (size_t k = 0; k < residuals_.size(); k++)
        if (!(residuals_[k] <= most_residual))
            fail(fmt::format("the product of step {} has a residual of {:.2g}, above {:.2g}", k + 1,
                             residuals_[k], most_residual));
    if (std::pow(size_, 3) * norms.size() <= most_work && !std::exchange(recomputed_, true))
        recompute(on_step);
    for (size_t k = 0; k < norms.size(); k++)
        if (!(std::abs(norms[k] - norms_[k]) <= tolerance * norms_[k]))
            fail(fmt::format("the norm of step {} is {:g}, and should be {:g}", k + 1, norms[k],
                             norms_[k]));
    const double peak = std::ranges::max(m_);
    for (size_t i = 0; i < m_.size(); i++)
        if (!(std::abs(last_m[i] - m_[i]) <= tolerance * peak))
            fail(fmt::format("row {}, column {} of the last M is {:g}, and should be {:g}",
                             i / size_, i % size_, last_m[i], m_[i]));
    return std::ranges::max(residuals_);
}

} // namespace bench
