// Compares values with a reference's, one by one.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace bench {

class Tolerance {
  public:
    // `what` names an indexed value in an error, as in "element".
    Tolerance(const char *what, double allowed) : what_(what), allowed_(allowed) {}

    void check(size_t index, double found, double expected) {
        const double error = std::abs(found - expected);
        if (!(error <= allowed_))
            throw std::runtime_error(fmt::format(
                "verification failed: {} {} is {:.9g}, and should be within {:.3g} of {:.9g}",
                what_, index, found, allowed_, expected));
        largest_ = std::max(largest_, error);
    }

    double largest_error() const { return largest_; }

  private:
    const char *what_;
    double allowed_, largest_ = 0;
};

} // namespace bench
