#include "host/host_lane.hpp"

#include "support/thread.hpp"
#include "trace/hooks.hpp"

namespace ctrl {

HostLane::HostLane() {
    start_thread("ctrl-host", [this] { serve(); });
}

void HostLane::serve() {
    for (;;) {
        inbox_.wait(std::chrono::microseconds(50));
        inbox_.take([&](Node &first) {
            for (Node *node = &first; node; node = node->end(this))
                run(static_cast<Request &>(*node));
        });
    }
}

void HostLane::run(Request &request) {
    const trace::Run run(request);
    // A failure drops the tasks that were issued before the user could know of it.
    if (failure_) {
        const std::uint64_t reported_at = failure_->reported_at;
        if (reported_at == 0 || request.serial() <= reported_at)
            return request.drop(failure_);
        failure_ = nullptr;
    }
    try {
        if (FailurePtr cause = request.meet_poison(); !cause)
            request.call(nullptr);
        else if (request
                     .errors_are_fatal) // the process will end: its output should not have a hole
            failure_ = std::move(cause);
    } catch (...) {
        failure_ = request.fail();
    }
}

} // namespace ctrl
