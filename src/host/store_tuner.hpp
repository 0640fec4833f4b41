// Whether a large copy is faster through the caches or past them. That depends on the processor,
// and on who else is using its shared cache, so it is measured: the faster way is taken, and the
// other is tried again now and then.
#pragma once

#include "support/futex.hpp"

#include <array>

namespace ctrl {

// Any thread may use it. A race costs only a worse choice.
class StoreTuner {
  public:
    // Calls copy(past_caches), which moves so many bytes.
    template <class Copy>
    void run(std::size_t bytes, Copy &&copy) {
        if (bytes < smallest_tuned)
            return copy(false);
        const bool best = rates_[true] > rates_[false];
        const unsigned count = count_++;
        const bool way = best != (count % (count < 32 ? 8 : trial_period) / 2 == 1);
        const Clock::time_point start = Clock::now();
        copy(way);
        // The first copy after a change of way finds the caches as the other way left them.
        if (last_way_.exchange(way) != way)
            return;
        const float rate =
            static_cast<float>(bytes) / static_cast<float>((Clock::now() - start).count());
        const float old = rates_[way];
        rates_[way] = old > 0 ? (old + rate) / 2 : rate;
    }

  private:
    static constexpr std::size_t smallest_tuned = std::size_t{8} << 20;
    static constexpr unsigned trial_period = 128;

    std::array<std::atomic<float>, 2> rates_{};
    std::atomic<unsigned> count_{0};
    std::atomic<bool> last_way_{true};
};

} // namespace ctrl
