// A lane is a stream, and a fence is an event.
#pragma once

#include "cuda/launcher.hpp"
#include "cuda/memory.hpp"
#include "cuda/row_copier.hpp"
#include "cuda/span_timer.hpp"

#include <deque>

namespace ctrl::cuda {

// Only the thread that made it touches it, and the context is current there.
class Lane final : public backend::Lane {
  public:
    // A lower `priority` runs first, and 0 is the least urgent.
    Lane(CUcontext context, RowCopier &copier, int priority);

    void upload(backend::Buffer &to, const std::byte *from, const backend::Rect &rect) override;
    void download(std::byte *to, backend::Buffer &from, const backend::Rect &rect) override;
    void copy(backend::Buffer &to, backend::Buffer &from, const backend::Rect &rect) override;
    void zero(backend::Buffer &to, const backend::Rect &rect) override;
    void launch(backend::Kernel &kernel, const backend::Launch &launch) override;
    void fence() override;
    bool poll() override;
    void *stream() override { return stream_.get(); }

    bool start_timing() override {
        timer_ = std::make_unique<SpanTimer>(context_, stream_.get());
        return true;
    }
    void begin_span(const char *name) override { timer_->begin(name); }
    void end_span() override;
    std::optional<backend::Span> take_span() override { return timer_->take(); }

  private:
    using Event = Owned<CUevent, cuEventDestroy>;
    struct Fence {
        Event event;
        bool follows_printing;
    };

    Event take_event();
    void send_held();

    CUcontext context_;
    RowCopier &copier_;
    Owned<CUstream, cuStreamDestroy> stream_;
    Scratch scratch_;
    std::unique_ptr<SpanTimer> timer_; // null with no trace
    std::exception_ptr unsent_;        // why end_span lost commands, for the next fence to throw
    Launcher launcher_;
    HeldCopies held_copies_;
    std::deque<Fence> fences_; // the oldest first
    std::vector<Event> spare_events_;
    bool printed_ = false; // a kernel since the last fence may have called printf
};

} // namespace ctrl::cuda
