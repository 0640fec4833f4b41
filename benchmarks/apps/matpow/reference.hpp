// MatPow as a serial program in double precision, to check the others against.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace bench {

class MatPowReference {
  public:
    explicit MatPowReference(int64_t size);

    // Takes each power in turn, as the host saw it. The cost is that of reading it a few times.
    void see(const float *power);

    // Throws unless every power seen, every norm and the last normalised power are right. Returns
    // the largest of |C x - A^(k+1) x| / |x| over the powers.
    double check(std::span<const double> norms, const float *last_m,
                 const std::function<void()> &on_step = {});

  private:
    void recompute(const std::function<void()> &on_step);

    int64_t size_;
    std::vector<double> a_;
    std::vector<double> x_, expected_product_; // x, and A^(k+1) x after k powers
    std::vector<double> residuals_, norms_, m_;
    bool recomputed_ = false;
};

} // namespace bench
