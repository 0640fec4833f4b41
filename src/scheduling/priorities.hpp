// Whether the program uses priorities. Until it does, all that serves them is one branch.
#pragma once

#include <atomic>
#include <limits>
#include <optional>

namespace ctrl {

// Part of the one runtime. Any thread may use it.
class Priorities {
  public:
    static constexpr int lowest = std::numeric_limits<int>::min();
    static constexpr int highest = std::numeric_limits<int>::max();

    static bool in_use() { return in_use_.load(std::memory_order_relaxed); }
    static void begin_use() {
        if (!in_use())
            in_use_ = true;
    }

    // Of what this thread issues now through a controller that has this priority.
    static int of_call(int of_controller) {
        return in_use() ? of_thread.value_or(of_controller) : 0;
    }

    static inline thread_local std::optional<int> of_thread;

  private:
    static inline std::atomic<bool> in_use_{false};
};

} // namespace ctrl
