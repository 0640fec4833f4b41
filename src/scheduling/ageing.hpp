// When work that keeps being passed over is due a turn.
#pragma once

#include "support/futex.hpp"

namespace ctrl {

// The count keeps a short burst in strict order, and the time keeps turns rare among tiny requests.
class Ageing {
  public:
    static constexpr unsigned most_passes = 32;
    static constexpr Duration usual_patience = std::chrono::milliseconds(20);

    // A request has gone ahead of the work that waits.
    void pass() {
        if (passes_ == 0)
            since_ = Clock::now();
        passes_ += passes_ < most_passes;
    }
    void restart() { passes_ = 0; }

    [[nodiscard]] bool due(Duration patience = usual_patience) const {
        return passes_ == most_passes && Clock::now() - since_ >= patience;
    }

  private:
    unsigned passes_ = 0;
    Clock::time_point since_;
};

} // namespace ctrl
