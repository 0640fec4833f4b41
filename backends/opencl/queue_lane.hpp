// All of a lane but its launches: transfers and fences on one in-order queue.
#pragma once

#include "opencl/memory.hpp"
#include "opencl/span_timer.hpp"

#include <deque>

namespace ctrl::opencl {

// On a board it uses no callback, user event or kernel, and waits only if asked: an FPGA's runtime
// can take it.
class QueueLane : public backend::Lane {
  public:
    enum class Copies { rectangular, by_rows };

    explicit QueueLane(const Context &context, Copies copies = Copies::rectangular,
                       Priority priority = Priority::normal);

    void upload(backend::Buffer &to, const std::byte *from, const backend::Rect &rect) override;
    void download(std::byte *to, backend::Buffer &from, const backend::Rect &rect) override;
    // Both buffers belong to this lane's context.
    void copy(backend::Buffer &to, backend::Buffer &from, const backend::Rect &rect) override;
    void zero(backend::Buffer &to, const backend::Rect &rect) override;
    void fence() override;
    bool poll() override;
    std::function<void()> sleeper() override;

    bool start_timing() override;
    void begin_span(const char * /*name*/) override { timer_->begin(); }
    void end_span() override { timer_->end(); }
    std::optional<backend::Span> take_span() override { return timer_->take(); }

    [[nodiscard]] const cl::CommandQueue &queue() const { return queue_; }

    // Runs a kernel whose arguments are set.
    void enqueue(const cl::Kernel &kernel, const cl::NDRange &global, const cl::NDRange &local,
                 const cl::NDRange &offset = cl::NullRange);

  private:
    struct Fence {
        cl::Event last; // null if no command came since the fence before
        // A driver need not pass the failure of one of these on to the last.
        std::vector<cl::Event> earlier;
        std::size_t seen = 0; // how many of them are known to be complete
    };

    template <class Command>
    void issue(std::string_view action, const Command &command);
    template <class Row, class Box>
    void issue_rect(std::string_view action, const backend::Rect &rect, const Row &row,
                    const Box &box);

    const Context &context_;
    Priority priority_;
    cl::CommandQueue queue_;
    Copies copies_;
    bool waits_compete_;               // with the kernels, for the host's cores
    std::vector<std::byte> zeros_;     // empty until it is needed
    std::unique_ptr<SpanTimer> timer_; // null with no trace
    Fence open_;
    std::deque<Fence> fences_;
};

} // namespace ctrl::opencl
