#include "fpga/runtime/lane.hpp"

#include "fpga/format/error.hpp"

#include <algorithm>

namespace ctrl::fpga {
namespace {

constexpr auto longest_stop = std::chrono::seconds(10);

bool is_endless(const Invocation &invocation) {
    return invocation.record->endless();
}

} // namespace

Lane::Lane(const backend::Host &host, Board &board)
    : host_(host), board_(board), queue_(board.context(), board.vendor()) {
    board.add(*this);
}

void Lane::upload(backend::Buffer &to, const std::byte *from, const backend::Rect &rect) {
    submit(Transfer(board_.vendor(), Transfer::Direction::upload, Buffer::of(to),
                    const_cast<std::byte *>(from), rect));
}

void Lane::download(std::byte *to, backend::Buffer &from, const backend::Rect &rect) {
    submit(Transfer(board_.vendor(), Transfer::Direction::download, Buffer::of(from), to, rect));
}

void Lane::copy(backend::Buffer &, backend::Buffer &, const backend::Rect &) {
    raise(CTRL_ERROR_DEVICE, "a board reaches no other device's memory");
}

void Lane::zero(backend::Buffer &to, const backend::Rect &rect) {
    submit(Zero{&Buffer::of(to), rect});
}

void Lane::launch(backend::Kernel &kernel, const backend::Launch &launch) {
    submit(static_cast<Kernel &>(kernel).plan(host_, launch, board_.loaded()));
}

void Lane::fence() {
    submit(Fence{});
}

bool Lane::poll() {
    // The core first hears of what has ended, since that may bring more work for this binary.
    if (fences_passed_ == 0)
        advance();
    if (fences_passed_ == 0 && waiting_since_)
        board_.serve_waiting();
    if (fences_passed_ == 0)
        return false;
    fences_passed_--;
    return true;
}

std::function<void()> Lane::sleeper() {
    return fences_passed_ > 0 || waiting_since_ || runs_apart() ? nullptr : queue_.sleeper();
}

// A command that is issued at once can fail its own request. Later it could only fail the device.
void Lane::submit(Command command) {
    if (!held_.empty() || runs_apart() ||
        !std::visit([&](auto &one) { return issue(one); }, command))
        held_.push_back(std::move(command));
}

void Lane::advance() {
    queue_.retire();
    watch_apart();
    if (held_.empty())
        return;
    while (!held_.empty() && !runs_apart() &&
           std::visit([&](auto &one) { return issue(one); }, held_.front()))
        held_.pop_front();
    queue_.fence();
}

bool Lane::issue(Transfer &transfer) {
    return transfer.advance(queue_);
}

bool Lane::issue(const Zero &zero) {
    fpga::zero(queue_, *zero.buffer, zero.rect);
    return true;
}

bool Lane::issue(Fence) {
    queue_.then([this] { fences_passed_++; });
    queue_.fence();
    return true;
}

bool Lane::issue(const Run &run) {
    const bool apart =
        run.invocations.size() > 1 || std::ranges::any_of(run.invocations, is_endless);
    if (apart && !queue_.drained())
        return false;
    if (!board_.admits(run)) {
        waiting_since_ = waiting_since_.value_or(Clock::now());
        return false;
    }
    waiting_since_.reset();
    if (!apart) {
        for (const Invocation &invocation : run.invocations)
            board_.enqueue(invocation, queue_);
        return true;
    }
    ends_with_finite_ = !run.endless;
    for (const Invocation &invocation : run.invocations) {
        try {
            Queue &queue = side_queue(apart_.size() + 1);
            board_.enqueue(invocation, queue);
            queue.fence();
            apart_.push_back({invocation.record, invocation.run, &queue});
        } catch (const Error &error) {
            // Those that have started would wait for this one for ever.
            throw Error(runs_apart() ? CTRL_ERROR_DEVICE_LOST : error.status(), error.what());
        }
    }
    return true;
}

Queue &Lane::side_queue(std::size_t index) {
    while (side_queues_.size() <= index)
        side_queues_.emplace_back(board_.context(), board_.vendor());
    return side_queues_[index];
}

void Lane::stop() {
    if (!stopping_since_ && runs_apart())
        stopping_since_ = Clock::now();
}

// A stop is lost if the kernel has yet to clear an old one, so it is sent until the kernel ends.
void Lane::watch_apart() {
    if (!runs_apart())
        return;
    const auto ended = [](const Apart &one) { return one.queue->drained(); };
    const auto finite = [](const Apart &one) { return !one.record->endless(); };
    Queue &stoppers = side_queue(0);
    if (stoppers.drained() && std::ranges::all_of(apart_, ended)) {
        apart_.clear();
        stopping_since_.reset();
        return;
    }
    if (std::ranges::any_of(apart_, [&](const Apart &one) { return !ended(one) && finite(one); }))
        return;
    if (ends_with_finite_)
        stop();
    if (!stopping_since_)
        return;
    const bool resend = stoppers.drained();
    for (const Apart &one : apart_) {
        if (ended(one))
            continue;
        if (Clock::now() - *stopping_since_ > longest_stop)
            raise(CTRL_ERROR_DEVICE_LOST,
                  "the ENDLESS kernel '{}' has not stopped in {} s: it must call ctrl_running in "
                  "every loop, and wait only in its own ctrl_receive and ctrl_send",
                  one.record->name, longest_stop.count());
        if (resend)
            board_.enqueue_stop(*one.record, one.run, stoppers);
    }
    stoppers.fence();
}

} // namespace ctrl::fpga
