#include "opencl/queue_lane.hpp"

#include "opencl/discovery.hpp"

#include <algorithm>
#include <future>
#include <utility>

namespace ctrl::opencl {
namespace {

using backend::Rect;
using Triple = cl::array<cl::size_type, 3>;

// GPUs keep a pitch in 31 bits. Rows so far apart are few.
constexpr std::size_t largest_pitch = (std::size_t{1} << 31) - 1;

constexpr std::size_t zeros_size = std::size_t{1} << 20;

// Some drivers want a row to begin within its pitch.
Triple origin(const Rect::Side &side) {
    return {side.offset % side.pitch, side.offset / side.pitch, 0};
}

bool is_complete(const cl::Event &event) {
    const cl_int status = query<CL_EVENT_COMMAND_EXECUTION_STATUS>(event);
    check(std::min(status, CL_SUCCESS), "run a command");
    return status == CL_COMPLETE;
}

// A query is no synchronization point: only a wait, which then returns at once, makes the writes
// visible to the host and to other queues.
bool has_ended(const cl::Event &event) {
    if (!is_complete(event))
        return false;
    wait_for(event, "run a command");
    return true;
}

// A wait in Intel's emulator slows its kernels by half when the host has work too.
bool waits_compete(const cl::Device &device) {
    const cl::Platform platform(query<CL_DEVICE_PLATFORM>(device));
    return family_of(query<CL_PLATFORM_NAME>(platform)) == Family::intel_fpga_emulator;
}

// The callback owns the promise, since it may still be using it when the sleeper has gone. It is
// called for a command that fails too.
void sleep_until_called_back(cl::Event event) {
    using Promise = std::promise<void>;
    auto promise = std::make_unique<Promise>();
    const std::future<void> ended = promise->get_future();
    const auto wake = [](cl_event, cl_int, void *owned) {
        std::unique_ptr<Promise>(static_cast<Promise *>(owned))->set_value();
    };
    if (event.setCallback(CL_COMPLETE, wake, promise.get()) != CL_SUCCESS)
        return;
    std::ignore = promise.release();
    ended.wait();
}

} // namespace

QueueLane::QueueLane(const Context &context, Copies copies, Priority priority)
    : context_(context), priority_(priority), queue_(context.make_queue(priority)), copies_(copies),
      waits_compete_(waits_compete(context.device())) {}

// Profiling slows every command on some drivers, so only a trace gets a queue that has it.
bool QueueLane::start_timing() {
    queue_ = context_.make_queue(priority_, CL_QUEUE_PROFILING_ENABLE);
    timer_ = std::make_unique<SpanTimer>();
    return true;
}

// The last event is replaced only once there is a newer one.
template <class Command>
void QueueLane::issue(std::string_view action, const Command &command) {
    cl::Event event;
    const auto enqueued = timer_ ? SpanTimer::Clock::now() : SpanTimer::Clock::time_point{};
    check(command(&event), action);
    if (timer_)
        timer_->add(event, enqueued);
    if (open_.last())
        open_.earlier.push_back(std::move(open_.last));
    open_.last = std::move(event);
}

// The last row goes alone, since some drivers want room for its whole pitch.
template <class Row, class Box>
void QueueLane::issue_rect(std::string_view action, const Rect &rect, const Row &row,
                           const Box &box) {
    const bool boxed = copies_ == Copies::rectangular && rect.rows > 2 &&
                       std::max(rect.from.pitch, rect.to.pitch) <= largest_pitch;
    if (boxed)
        issue(action, [&](cl::Event *event) { return box({rect.width, rect.rows - 1, 1}, event); });
    for (std::size_t i = boxed ? rect.rows - 1 : 0; i < rect.rows; i++)
        issue(action, [&](cl::Event *event) {
            return row(rect.to.offset + i * rect.to.pitch, rect.from.offset + i * rect.from.pitch,
                       event);
        });
}

void QueueLane::upload(backend::Buffer &to, const std::byte *from, const Rect &rect) {
    const cl::Buffer &target = Buffer::of(to).handle();
    issue_rect(
        "copy to the device", rect,
        [&](std::size_t to_offset, std::size_t from_offset, cl::Event *event) {
            return queue_.enqueueWriteBuffer(target, CL_FALSE, to_offset, rect.width,
                                             from + from_offset, nullptr, event);
        },
        [&](const Triple &region, cl::Event *event) {
            return queue_.enqueueWriteBufferRect(target, CL_FALSE, origin(rect.to), {}, region,
                                                 rect.to.pitch, 0, rect.from.pitch, 0,
                                                 from + rect.from.offset, nullptr, event);
        });
}

void QueueLane::download(std::byte *to, backend::Buffer &from, const Rect &rect) {
    const cl::Buffer &source = Buffer::of(from).handle();
    issue_rect(
        "copy from the device", rect,
        [&](std::size_t to_offset, std::size_t from_offset, cl::Event *event) {
            return queue_.enqueueReadBuffer(source, CL_FALSE, from_offset, rect.width,
                                            to + to_offset, nullptr, event);
        },
        [&](const Triple &region, cl::Event *event) {
            return queue_.enqueueReadBufferRect(source, CL_FALSE, origin(rect.from), {}, region,
                                                rect.from.pitch, 0, rect.to.pitch, 0,
                                                to + rect.to.offset, nullptr, event);
        });
}

void QueueLane::copy(backend::Buffer &to, backend::Buffer &from, const Rect &rect) {
    const cl::Buffer &target = Buffer::of(to).handle();
    const cl::Buffer &source = Buffer::of(from).handle();
    issue_rect(
        "copy on the device", rect,
        [&](std::size_t to_offset, std::size_t from_offset, cl::Event *event) {
            return queue_.enqueueCopyBuffer(source, target, from_offset, to_offset, rect.width,
                                            nullptr, event);
        },
        [&](const Triple &region, cl::Event *event) {
            return queue_.enqueueCopyBufferRect(source, target, origin(rect.from), origin(rect.to),
                                                region, rect.from.pitch, 0, rect.to.pitch, 0,
                                                nullptr, event);
        });
}

// OpenCL fills no rectangle, so many short rows are uploaded instead.
void QueueLane::zero(backend::Buffer &to, const Rect &rect) {
    const std::size_t batch = std::max<std::size_t>(zeros_size / rect.width, 1);
    for (std::size_t first = 0; first < rect.rows; first += batch) {
        const std::size_t rows = std::min(batch, rect.rows - first);
        const std::size_t offset = rect.to.offset + first * rect.to.pitch;
        if (rows > 1) {
            zeros_.resize(zeros_size);
            upload(to, zeros_.data(), {rect.width, rows, {0, rect.width}, {offset, rect.to.pitch}});
            continue;
        }
        issue("zero memory", [&, &target = Buffer::of(to).handle()](cl::Event *event) {
            return (offset | rect.width) % sizeof(cl_uint) == 0
                       ? queue_.enqueueFillBuffer(target, cl_uint{}, offset, rect.width, nullptr,
                                                  event)
                       : queue_.enqueueFillBuffer(target, cl_uchar{}, offset, rect.width, nullptr,
                                                  event);
        });
    }
}

void QueueLane::enqueue(const cl::Kernel &kernel, const cl::NDRange &global,
                        const cl::NDRange &local, const cl::NDRange &offset) {
    issue("launch the kernel", [&](cl::Event *event) {
        return queue_.enqueueNDRangeKernel(kernel, offset, global, local, nullptr, event);
    });
}

void QueueLane::fence() {
    fences_.push_back(std::exchange(open_, {}));
    check(queue_.flush(), "start its commands");
}

// `poll` reports any failure.
std::function<void()> QueueLane::sleeper() {
    if (fences_.empty() || !fences_.front().last())
        return {};
    if (waits_compete_)
        return [last = fences_.front().last] { sleep_until_called_back(last); };
    return [last = fences_.front().last] { last.wait(); };
}

bool QueueLane::poll() {
    Fence &oldest = fences_.front();
    for (; oldest.seen < oldest.earlier.size(); oldest.seen++)
        if (!is_complete(oldest.earlier[oldest.seen]))
            return false;
    if (oldest.last() && !has_ended(oldest.last))
        return false;
    fences_.pop_front();
    return true;
}

} // namespace ctrl::opencl
