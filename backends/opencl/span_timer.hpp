// Times the requests of one queue that was made with CL_QUEUE_PROFILING_ENABLE.
#pragma once

#include "opencl/api.hpp"

#include <deque>

namespace ctrl::opencl {

// Only the lane's thread uses it.
class SpanTimer {
  public:
    using Clock = std::chrono::steady_clock;

    void begin() {
        spans_.emplace_back();
        open_ = true;
    }
    void end() { open_ = false; }

    // A command whose enqueuing began at that time.
    void add(const cl::Event &command, Clock::time_point enqueued) {
        if (!open_)
            return;
        Pending &span = spans_.back();
        if (!span.first()) {
            span.first = command;
            span.enqueued = enqueued;
        }
        span.last = command;
    }

    // The device's clock is tied to the host's by the moment at which the first command was queued.
    std::optional<backend::Span> take() {
        const Pending span = std::move(spans_.front());
        spans_.pop_front();
        if (!span.first())
            return {};
        const cl_ulong queued = stamp<CL_PROFILING_COMMAND_QUEUED>(span.first);
        const cl_ulong start = stamp<CL_PROFILING_COMMAND_START>(span.first);
        const cl_ulong end = stamp<CL_PROFILING_COMMAND_END>(span.last);
        if (queued == 0 || start < queued || end < start)
            return {};
        return backend::Span{span.enqueued + std::chrono::nanoseconds(start - queued),
                             span.enqueued + std::chrono::nanoseconds(end - queued)};
    }

  private:
    struct Pending {
        cl::Event first, last;
        Clock::time_point enqueued;
    };

    // 0 if the driver has none.
    template <cl_profiling_info which>
    static cl_ulong stamp(const cl::Event &event) {
        cl_ulong time = 0;
        return event.getProfilingInfo(which, &time) == CL_SUCCESS ? time : 0;
    }

    std::deque<Pending> spans_; // the oldest first
    bool open_ = false;
};

} // namespace ctrl::opencl
