// Failures of requests that had already been issued, kept until the user is told.
#pragma once

#include "errors/error.hpp"

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

namespace ctrl {

struct Failure {
    explicit Failure(const Error &cause) : error(cause) {}

    const Error error;
    // The serial of the newest request when the user was first told; 0 until then.
    std::atomic<std::uint64_t> reported_at{0};
};
using FailurePtr = std::shared_ptr<Failure>;

// The failures that have cost one controller a request. Any thread may use it.
class FailureLog {
  public:
    // The request with this serial failed, or was dropped, because of `failure`.
    void note(const FailurePtr &failure, std::uint64_t serial);

    // Throws `failure`. It is not due again unless it costs a request newer than `now`.
    [[noreturn]] void surface(const FailurePtr &failure, std::uint64_t now);

    // Throws the oldest failure that is due, if any, and counts them all as reported.
    void surface_all(std::uint64_t now);

    [[nodiscard]] bool any_due() const { return any_due_.load(std::memory_order_relaxed); }

  private:
    struct Entry {
        FailurePtr failure;
        std::uint64_t newest_victim = 0, reported_at = 0;
        [[nodiscard]] bool due() const { return newest_victim > reported_at; }
        void report(std::uint64_t now);
    };

    Entry &entry_of(const FailurePtr &failure);

    std::mutex mutex_;
    std::vector<Entry> entries_;
    std::atomic<bool> any_due_{false};
};

} // namespace ctrl
