// What the runtime knows while the user's code runs in a task.
#pragma once

#include "errors/error.hpp"

#include <optional>
#include <utility>

namespace ctrl {

class LaneResources;

class TaskScope {
  public:
    // Runs the user's code. Throws if that threw or called Ctrl_Fail. With no `lane`, a library
    // kernel's resources are those of the thread.
    template <class Code>
    static void run(Code &&code, LaneResources *lane = nullptr) {
        TaskScope scope(lane);
        code();
        if (scope.failure_)
            throw Error(*scope.failure_);
    }

    // Null outside a task.
    static TaskScope *current() { return current_; }

    // The first cause is the one reported.
    void fail(const Error &error) {
        if (!failure_)
            failure_ = error;
    }

    [[nodiscard]] LaneResources *lane() const { return lane_; }

    TaskScope(const TaskScope &) = delete;
    TaskScope &operator=(const TaskScope &) = delete;

  private:
    explicit TaskScope(LaneResources *lane) : lane_(lane) { current_ = this; }
    ~TaskScope() { current_ = nullptr; }

    static inline thread_local TaskScope *current_ = nullptr;

    LaneResources *lane_;
    std::optional<Error> failure_;
};

} // namespace ctrl
