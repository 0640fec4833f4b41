// Waiting for what is expected soon.
#pragma once

#include "support/futex.hpp"

#include <thread>

namespace ctrl {

inline constexpr std::size_t cache_line = 64;

// The unit of memory that is aligned for any argument block.
struct alignas(cache_line) Line {
    std::byte bytes[cache_line];
};

inline void cpu_relax(int times) {
    for (int i = 0; i < times; i++) {
#if defined(__x86_64__)
        __builtin_ia32_pause();
#elif defined(__aarch64__)
        asm volatile("yield");
#endif
    }
}

// Polls for at most `limit`. It yields often, since the thread that it waits for may share its
// core.
template <class Ready>
bool spin_until(Ready &&ready, Duration limit) {
    if (ready())
        return true;
    const auto start = Clock::now();
    do {
        for (int i = 0; i < 4; i++) {
            cpu_relax(8);
            if (ready())
                return true;
        }
        std::this_thread::yield();
    } while (Clock::now() - start < limit);
    return false;
}

// For a few instructions, where sleeping would cost more than it saves.
class SpinLock {
  public:
    void lock() {
        while (held_.exchange(true, std::memory_order_acquire))
            spin_until([&] { return !held_.load(std::memory_order_relaxed); }, for_ever);
    }
    void unlock() { held_.store(false, std::memory_order_release); }

  private:
    std::atomic<bool> held_{false};
};

} // namespace ctrl
