// Work that one thread has cut into chunks, for others to help with.
//
// Each worker has a share of a job's chunks, on a cache line of its own, and takes from other
// shares only once the job has outlasted its own by a while. So a short job costs no lock and no
// contended write but its end, and in a loop each worker meets the data that is already in its
// cache. Every other job takes its shares backwards, and so begins with what the last left there.
#pragma once

#include "support/cache_control.hpp"
#include "support/signal.hpp"

#include <algorithm>
#include <exception>
#include <vector>

namespace ctrl {

// A reference to what runs one chunk.
struct ChunkBody {
    void (*call)(const void *context, std::size_t chunk);
    const void *context;
};

// A place for one job at a time. It is never freed, so a helper may look at it at any moment: a
// chunk that it manages to claim belongs to the current job, which cannot end without it.
class Job {
  public:
    explicit Job(int workers) : shares_(workers) {}

    // The owner's steps, in order.
    [[nodiscard]] bool reserve() {
        return !reserved_.load(std::memory_order_relaxed) &&
               !reserved_.exchange(true, std::memory_order_acquire);
    }
    void deal(ChunkBody body, std::uint32_t chunks, int shares);
    [[nodiscard]] bool finished() const { return finished_.is_raised(); }
    void wait(Duration spin) { finished_.wait(spin); }
    [[nodiscard]] std::exception_ptr release();

    // Any thread's. They run chunks until none is left in one share, or in any.
    void run_share(int share) { count_done(drain(shares_[share])); }
    void run_all(int first_share);

    // Overlaps the cache misses with which a helper would start.
    void prefetch_for(int share) const {
        prefetch<true>(&shares_[share], 1);
        prefetch(&body_, 1);
        prefetch(recent_context_.load(std::memory_order_relaxed), 4 * cache_line);
    }

    [[nodiscard]] bool has_chunks(int share) const {
        return holds_chunks(shares_[share].range.load(std::memory_order_relaxed));
    }
    [[nodiscard]] bool has_any_chunks() const {
        return std::ranges::any_of(shares_, [](const Share &share) {
            return holds_chunks(share.range.load(std::memory_order_relaxed));
        });
    }

  private:
    // The next chunk in the low half, and the end in the high half. Processors fetch lines in
    // pairs.
    struct alignas(2 * cache_line) Share {
        std::atomic<std::uint64_t> range{0};
    };

    static bool holds_chunks(std::uint64_t range) {
        return static_cast<std::uint32_t>(range) < range >> 32U;
    }
    std::uint32_t drain(Share &share);
    void count_done(std::uint32_t chunks);

    std::vector<Share> shares_;
    std::atomic<const void *> recent_context_{&body_}; // in a loop it stays the same
    alignas(2 * cache_line) ChunkBody body_{};
    std::atomic<bool> backwards_{false}; // a helper that reads an old value still claims rightly
    alignas(2 * cache_line) std::atomic<std::uint32_t> unfinished_{0};
    std::atomic<bool> failed_{false};
    std::exception_ptr error_; // written by whoever sets `failed_`
    alignas(2 * cache_line) Signal finished_;
    alignas(2 * cache_line) std::atomic<bool> reserved_{false};
};

// How long a thread that has run its own share in `own_time` leaves the others to their workers.
inline Duration steal_delay(Duration own_time) {
    using namespace std::chrono_literals;
    return std::min<Duration>(4us + own_time / 8, 50us);
}

} // namespace ctrl
