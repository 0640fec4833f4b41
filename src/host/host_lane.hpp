// A thread for host tasks that run in issue order. They may block, so they do not use the workers.
#pragma once

#include "dependencies/node_list.hpp"
#include "queue/request.hpp"

namespace ctrl {

// It lives until the process ends, and serves one controller at a time. Each task is issued as a
// successor of the one before, so only one is ever ready.
class HostLane final : public Executor {
  public:
    HostLane();

    void push(Node &node) override { inbox_.post(node); }

    // Performs a ready task on the calling thread.
    void run(Request &request);

    // For the next controller, once all tasks have ended.
    void reset() { failure_ = nullptr; }

    Ticket newest; // the issue lock guards it

  private:
    [[noreturn]] void serve();

    alignas(cache_line) Inbox inbox_;
    FailurePtr failure_; // the running task's
};

} // namespace ctrl
