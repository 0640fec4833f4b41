// Sleeping on a word of memory. std::atomic::wait has no time limit, and may not be notified once
// the waiter has left, which is when a completing thread wakes it.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <climits>
#include <cstdint>

namespace ctrl {

using Word = std::atomic<std::uint32_t>;
using Clock = std::chrono::steady_clock;
using Duration = std::chrono::nanoseconds;

inline constexpr Duration for_ever = Duration::max();

// Sleeps if the word still holds `expected`. May return early.
inline void futex_wait(Word &word, std::uint32_t expected, Duration limit = for_ever) {
    const timespec time{limit.count() / 1'000'000'000, limit.count() % 1'000'000'000};
    syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, expected, limit == for_ever ? nullptr : &time);
}

// The word is not read, and may be gone.
inline void futex_wake(Word *word) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

} // namespace ctrl
