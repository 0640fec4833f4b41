// A rendezvous, with which tests prove that work overlaps or does not wait.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace ctrl::test {

// Only a test that fails ever waits this long.
inline constexpr std::chrono::seconds patience{30};

class Signal {
  public:
    void set() {
        const std::lock_guard lock(mutex_);
        set_ = true;
        changed_.notify_all();
    }

    // False if patience ran out.
    [[nodiscard]] bool wait() {
        std::unique_lock lock(mutex_);
        return changed_.wait_for(lock, patience, [this] { return set_; });
    }

  private:
    std::mutex mutex_;
    std::condition_variable changed_;
    bool set_ = false; // under mutex_
};

} // namespace ctrl::test
