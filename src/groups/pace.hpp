// How fast one device has been seen to run one kernel.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>

namespace ctrl {

// Any thread may use it. Two that record at once may lose a sample, which does no harm.
class Pace {
  public:
    void record(std::chrono::duration<float, std::nano> time, std::int64_t threads) {
        const float seen = time.count() / static_cast<float>(std::max<std::int64_t>(threads, 1));
        const float known = nanoseconds_a_thread();
        // A first launch may include a compilation, and any other a stall.
        float next = known + (std::min(seen, 2 * known) - known) / 3;
        if (!settled() || seen < known / 2)
            next = sampled() ? std::min(seen, known) : seen;
        nanoseconds_a_thread_.store(next, std::memory_order_relaxed);
        samples_.store(sampled() ? 2 : 1, std::memory_order_relaxed);
    }

    // The next sample replaces it, if that is better.
    void doubt() { samples_.store(sampled(), std::memory_order_relaxed); }

    [[nodiscard]] bool sampled() const { return samples_.load(std::memory_order_relaxed) > 0; }
    [[nodiscard]] bool settled() const { return samples_.load(std::memory_order_relaxed) > 1; }
    [[nodiscard]] float nanoseconds_a_thread() const {
        return nanoseconds_a_thread_.load(std::memory_order_relaxed);
    }

  private:
    std::atomic<float> nanoseconds_a_thread_{0};
    std::atomic<int> samples_{0};
};

} // namespace ctrl
