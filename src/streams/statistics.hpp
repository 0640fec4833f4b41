// A stream's throughput and latencies, in constant memory.
#pragma once

#include "support/futex.hpp"

#include <ctrl/stream.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace ctrl::streams {

class Statistics {
  public:
    // A batch whose first tuple entered at `entered` is ready now.
    void add(std::int64_t tuples_in, std::int64_t tuples_out, Clock::time_point entered) {
        const Clock::time_point now = Clock::now();
        sums_.tuples_out += tuples_out;
        if (tuples_in == 0)
            return;
        start_ = std::min(start_, entered);
        sums_.tuples_in += tuples_in;
        sums_.batches++;
        sums_.seconds = std::chrono::duration<double>(now - start_).count();
        const double latency = std::chrono::duration<double>(now - entered).count();
        sums_.latency_max = std::max(sums_.latency_max, latency);
        const double bucket = std::log2(std::max(latency / shortest, 1.0)) * per_doubling;
        tuples_[std::min(static_cast<std::size_t>(bucket), tuples_.size() - 1)] += tuples_in;
    }

    [[nodiscard]] CtrlStreamStats summary() const {
        CtrlStreamStats stats = sums_;
        stats.tuples_per_second = stats.seconds > 0 ? stats.tuples_in / stats.seconds : 0;
        stats.latency_50 = percentile(0.50);
        stats.latency_95 = percentile(0.95);
        stats.latency_99 = percentile(0.99);
        return stats;
    }

  private:
    static constexpr double shortest = 1e-7;
    static constexpr int per_doubling = 32;

    [[nodiscard]] double percentile(double share) const {
        std::size_t bucket = 0;
        for (std::int64_t below = 0; (below += tuples_[bucket]) < share * sums_.tuples_in;)
            bucket++;
        return std::min(shortest * std::exp2((bucket + 1.0) / per_doubling), sums_.latency_max);
    }

    CtrlStreamStats sums_{};
    Clock::time_point start_ = Clock::time_point::max();
    std::array<std::int64_t, 36 * per_doubling> tuples_{}; // by the logarithm of their latency
};

} // namespace ctrl::streams
