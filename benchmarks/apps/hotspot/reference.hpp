// Hotspot as a serial program in double precision, to check the others against.
#pragma once

#include "input.hpp"

#include <functional>
#include <span>

namespace bench {

class HotspotReference {
  public:
    HotspotReference(const HotspotInput &input, int64_t steps,
                     const std::function<void(int64_t steps_done)> &on_step = {});

    // The largest difference from the reference. Throws if it is more than float32 can explain.
    double check(std::span<const float> result) const;

  private:
    int64_t cols_;
    std::vector<double> temp_;
    double tolerance_;
};

} // namespace bench
