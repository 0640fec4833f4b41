// Times the requests of one stream with events, and names them to NVIDIA's profilers.
#pragma once

#include "cuda/driver.hpp"

#include <nvtx3/nvToolsExt.h>

#include <deque>

namespace ctrl::cuda {

// Only the lane's thread touches it, and the context is current there.
class SpanTimer {
  public:
    SpanTimer(CUcontext context, CUstream stream);

    void begin(const char *name);
    void end();
    backend::Span take();

  private:
    using Clock = std::chrono::steady_clock;
    using Event = Owned<CUevent, cuEventDestroy>;
    struct Pending {
        Clock::time_point enqueued;
        Event begin, end;
    };

    Event record();

    CUcontext context_;
    CUstream stream_;
    nvtxDomainHandle_t domain_; // the tool's, and shared by name
    nvtxRangeId_t range_ = 0;
    std::deque<Pending> pending_; // the oldest first
    std::vector<Event> spare_events_;
    // The end of the last span that was taken, and its time by the host's clock.
    Event anchor_;
    Clock::time_point anchor_time_;
};

} // namespace ctrl::cuda
