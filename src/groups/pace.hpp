// How fast one device has been seen to run one kernel.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdint>

namespace ctrl {

// The lower median of the latest times, since one launch may include a compilation or a stall, and
// another may have values that leave it nothing to do.
//
// Any thread may use it. Two that record at once may lose a sample, which does no harm.
class Pace {
  public:
    void record(std::chrono::duration<float, std::nano> time, std::int64_t threads) {
        const std::size_t earlier = count_.load(relaxed);
        samples_[earlier % kept].store(
            time.count() / static_cast<float>(std::max<std::int64_t>(threads, 1)), relaxed);
        const std::size_t known = std::min(earlier + 1, kept);
        std::array<float, kept> sorted;
        for (std::size_t i = 0; i < kept; i++)
            sorted[i] = i < known ? samples_[i].load(relaxed) : HUGE_VALF;
        std::ranges::sort(sorted);
        median_.store(sorted[(known - 1) / 2], relaxed);
        jitter_.store(known == kept && sorted[2] > 0 ? sorted[3] / sorted[2] : 1, relaxed);
        count_.store(earlier + 1, relaxed);
    }

    // The next sample replaces it, if that is better.
    void doubt() {
        samples_[0].store(nanoseconds_a_thread(), relaxed);
        jitter_.store(1, relaxed);
        count_.store(sampled(), relaxed);
    }

    [[nodiscard]] bool sampled() const { return count_.load(relaxed) > 0; }
    [[nodiscard]] bool settled() const { return count_.load(relaxed) > 1; }
    // One odd time cannot have decided it.
    [[nodiscard]] bool robust() const { return count_.load(relaxed) > 2; }
    [[nodiscard]] float nanoseconds_a_thread() const { return median_.load(relaxed); }
    // The second worst of five times, over their median.
    [[nodiscard]] float jitter() const { return jitter_.load(relaxed); }

  private:
    static constexpr std::size_t kept = 5;
    static constexpr std::memory_order relaxed = std::memory_order_relaxed;

    std::array<std::atomic<float>, kept> samples_{};
    std::atomic<float> median_{0}, jitter_{1};
    std::atomic<std::size_t> count_{0};
};

} // namespace ctrl
