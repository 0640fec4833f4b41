// Wakes one thread that spins first and then sleeps, with no system call unless it does sleep.
#pragma once

#include "support/spin.hpp"

namespace ctrl {

class Signal {
  public:
    // The waiter may destroy the signal as soon as it has seen this.
    void raise() {
        Word *word = &state_;
        if (word->exchange(raised, std::memory_order_acq_rel) == sleeping)
            futex_wake(word);
    }

    [[nodiscard]] bool is_raised() const {
        return state_.load(std::memory_order_relaxed) == raised;
    }

    // Lowers the signal once it is raised, or gives up after spinning and then sleeping so long.
    void wait(Duration spin, Duration sleep = for_ever) {
        std::uint32_t expected = lowered;
        if (!spin_until([&] { return is_raised(); }, spin) &&
            state_.compare_exchange_strong(expected, sleeping)) {
            do
                futex_wait(state_, sleeping, sleep);
            while (sleep == for_ever && !is_raised());
        }
        state_.exchange(lowered, std::memory_order_acq_rel);
    }

  private:
    enum : std::uint32_t { lowered, raised, sleeping };
    Word state_{lowered};
};

} // namespace ctrl
