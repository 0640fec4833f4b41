// A line on a terminal that counts long work, and is wiped at the end.
#pragma once

#include "stopwatch.hpp"

#include <cstdint>
#include <functional>
#include <string>

namespace bench {

// For one thread at a time.
class Progress {
  public:
    // `total` is 0 if it is not known.
    Progress(std::string label, int64_t total);
    Progress(const Progress &) = delete;
    Progress &operator=(const Progress &) = delete;
    ~Progress();

    // False unless standard error is a terminal, and this the only rank. Then advance() does
    // nothing.
    bool visible() const { return visible_; }
    void advance(int64_t amount = 1);

  private:
    std::string label_;
    int64_t total_;
    bool visible_;
    int64_t done_ = 0;
    Stopwatch clock_;
    double next_drawing_ = 0.5;
    bool drawn_ = false;
};

// Has `take(steps)`, which returns when they are done, take `total` steps, and returns the seconds.
// Progress is known only at a wait, so on a terminal the steps go in stretches of a good fraction
// of a second, each a multiple of `period`.
double time_steps(int64_t total, int64_t period, const std::function<void(int64_t)> &take);

} // namespace bench
