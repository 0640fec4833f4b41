#include "devices/device_lane.hpp"

#include "devices/device.hpp"
#include "host/host_copy.hpp"
#include "scheduling/priorities.hpp"
#include "trace/switch.hpp"

namespace ctrl {
namespace {

// A driver whose own queue is full makes the caller wait, which would hold up the other lanes.
constexpr std::size_t max_steps = 256;

// One runs, and the next keeps the device busy until the host has seen it end.
constexpr std::size_t most_long_ahead = 2;

// A request ends only with its batch, so only brief ones are batched.
constexpr std::size_t max_batch = 64;
constexpr Duration brief_time = std::chrono::microseconds(30);
constexpr std::size_t brief_bytes = std::size_t{32} << 10;

bool is_brief(const Request &request) {
    if (request.kind == Request::Kind::task)
        return request.brief_launch();
    return request.target->storage.geometry.bytes_of(request.box) <= brief_bytes;
}

} // namespace

DeviceLane::DeviceLane(const Shared &shared, std::unique_ptr<backend::Lane> lane,
                       const trace::LaneName &name, bool computes)
    : Executor(computes), device_(shared.device), workers_(shared.workers), inbox_(shared.inbox),
      slicer_(shared.slicer), lane_(std::move(lane)),
      resources_(device_.driver(), lane_->stream()) {
    if (trace::on())
        timer_ = std::make_unique<trace::LaneTimer>(*lane_, device_.name, name);
}

bool DeviceLane::can_take(const Front &front, bool reloads) const {
    const auto &request = static_cast<const Request &>(*front.node);
    if (staging_ && !ring_->has_room())
        return false;
    // With no stream to order its work, a library kernel must find the lane empty.
    if (request.kind == Request::Kind::task && !request.routine->kernel && !resources_.stream())
        return in_flight_.empty();
    if ((reloads || Priorities::in_use()) && !staging_ && long_steps_ >= most_long_ahead)
        return false;
    // A batch begins only if there is room for all of it.
    return open_.steps > 0 || in_flight_.size() + max_batch <= max_steps;
}

bool DeviceLane::enqueue(const Front &front) {
    auto &request = static_cast<Request &>(*front.node);
    const Slicer::Slice slice = Priorities::in_use() ? slicer_.next(request) : Slicer::Slice{};
    const bool resumed = staging_.has_value();
    const bool brief = !slice.block && is_brief(request);
    if (!brief)
        flush();
    if (open_.steps++ == 0)
        open_.begun = Clock::now();
    open_.brief = brief;
    long_steps_ += !brief;

    Step &step = in_flight_.emplace_back(
        Step{.request = &request, .ends_request = slice.last, .slice = slice});
    if (timer_)
        timer_->before_commands(request);
    try {
        device_.check_alive();
        enqueue_step(step, brief);
    } catch (...) {
        fail(step);
    }
    if (step.failed) {
        step.ends_request = true;
        slicer_.abandon(request);
    }
    if (step.ends_request)
        staging_.reset();
    if (timer_)
        timer_->after_commands(request, !staging_);
    // Another lane should not wait for the kernels that happen to follow this one.
    if (!brief || open_.steps == max_batch || (keeps_order && request.has_successors()))
        flush();
    if (!resumed && (step.ends_request || staging_))
        waiting_.pop(front);
    // A chain need not pass through the inbox, unless it is to be sorted by configuration.
    if (Node *next = step.ends_request ? request.start(this) : nullptr) {
        const backend::Kernel *kernel = static_cast<Request *>(next)->kernel();
        kernel && kernel->configuration ? push(*next) : waiting_.push(*next);
    }
    return step.ends_request;
}

// Even a step that failed is fenced, since it may have left commands that use its memory.
void DeviceLane::flush() {
    if (open_.steps == 0)
        return;
    fenced_.push_back(std::exchange(open_, {}));
    if (timer_)
        timer_->before_fence();
    try {
        device_.check_alive();
        lane_->fence();
    } catch (...) {
        device_.lose();
    }
}

void DeviceLane::enqueue_step(Step &step, bool brief) {
    Request &request = *step.request;
    if (staging_)
        return enqueue_staged(step);
    if (step.slice.first && request.meet_poison()) {
        step.failed = true;
    } else if (request.kind == Request::Kind::task) {
        enqueue_task(step, brief);
    } else if (request.kind == Request::Kind::copy && needs_staging(request)) {
        staging_ = request.rects();
        staged_ = &request;
        enqueue_staged(step);
    } else {
        enqueue_copy(request);
    }
}

void DeviceLane::enqueue_task(Step &step, bool brief) {
    Request &request = *step.request;
    if (!request.routine->kernel) {
        request.call(&resources_);
    } else if (!request.idle) {
        backend::Launch launch = request.launch();
        launch.brief = brief;
        if (step.slice.block)
            launch.block = step.slice.block;
        lane_->launch(*request.routine->kernel, launch);
    }
}

void DeviceLane::enqueue_copy(Request &request) {
    Image &to = *request.target;
    Image *from = request.kind == Request::Kind::copy ? request.source : nullptr;
    if (from && from->device)
        from->device->check_alive();
    RectCursor rects = request.rects();
    while (const auto rect = rects.next()) {
        if (!from)
            lane_->zero(*to.buffer, *rect);
        else if (!from->device)
            lane_->upload(*to.buffer, from->address, *rect);
        else if (!to.device)
            lane_->download(to.address, *from->buffer, *rect);
        else
            lane_->copy(*to.buffer, *from->buffer, *rect);
    }
}

bool DeviceLane::needs_staging(const Request &request) {
    if (request.source->device && request.target->device)
        return false;
    const std::size_t bytes = request.target->storage.geometry.bytes_of(request.box);
    const Image &host = *(request.source->device ? request.target : request.source);
    if (host.block->pin_for_transfer(device_.driver(), bytes, host.storage.geometry.bytes()))
        return false;
    const bool small = bytes <= StagingRing::small_piece;
    std::optional<StagingRing> &ring = small ? small_ring_ : large_ring_;
    if (!ring)
        ring.emplace(device_.driver(), small ? StagingRing::small_piece : StagingRing::large_piece);
    ring_ = &*ring;
    return ring_->needed();
}

// One piece of a copy, packed densely in the ring. The host's copy of one overlaps the device's of
// the next.
void DeviceLane::enqueue_staged(Step &step) {
    step.ends_request = false;
    if (!ring_->has_room())
        return;
    const Request &request = *step.request;
    const backend::Rect rect = staging_->next(ring_->largest_piece).value();
    step.ends_request = staging_->done();
    step.staged = ring_->take(rect.width * rect.rows);

    backend::Rect pack = rect, unpack = rect;
    pack.to = unpack.from = {0, rect.width};
    if (request.target->device) {
        copy_rect(workers_, step.staged.address, request.source->address, pack,
                  {.target_unused_by_cores = true});
        lane_->upload(*request.target->buffer, step.staged.address, unpack);
    } else {
        lane_->download(step.staged.address, *request.source->buffer, pack);
        step.unpack = unpack;
    }
}

std::function<void()> DeviceLane::sleeper() {
    return fenced_.empty() || device_.lost() ? nullptr : lane_->sleeper();
}

bool DeviceLane::retire() {
    if (fenced_.empty())
        return false;
    try {
        if (const Request &oldest = *in_flight_.front().request;
            !keeps_order && oldest.endless() && oldest.has_successors())
            lane_->stop();
        if (!device_.lost() && !lane_->poll())
            return false;
    } catch (...) {
        device_.lose();
    }
    const Batch batch = fenced_.front();
    fenced_.pop_front();
    long_steps_ -= !batch.brief;
    if (timer_)
        timer_->passed(batch.steps);
    const Clock::time_point now = Clock::now();
    const Duration took = now - std::max(batch.begun, std::exchange(last_retired_, now));
    // Two slices may be seen to end at once, so a slice's time counts from when it was enqueued.
    if (const Step &step = in_flight_.front(); !step.failed && !batch.brief)
        step.slice.took(step.slice.block ? now - batch.begun : took);
    for (std::size_t i = 0; i < batch.steps; i++)
        retire_step(took / batch.steps);
    return true;
}

void DeviceLane::retire_step(Duration took) {
    const bool was_brief = took < brief_time;
    Step &step = in_flight_.front();
    Request &request = *step.request;
    try {
        device_.check_alive();
        if (step.unpack)
            copy_rect(workers_, request.target->address, step.staged.address, *step.unpack,
                      {.device_writes_source = true});
    } catch (...) {
        device_.lose();
        if (step.ends_request)
            fail(step);
    }
    step.staged.give_back();

    if (!step.failed && step.slice.first)
        request.took(step.slice.block ? took * (request.thread_count() / step.slice.threads)
                                      : took);
    // A library call is never batched: the lane does not see its commands.
    if (request.kind == Request::Kind::task && request.routine->kernel && !step.failed &&
        !step.slice.block && was_brief != request.brief_launch())
        request.routine->brief_threads = request.thread_count() - (was_brief ? 0 : 1);
    if (timer_ && (step.ends_request || step.slice.block))
        timer_->retire(request, step.ends_request);
    if (step.ends_request)
        request.end();
    in_flight_.pop_front();
}

// For the exception being handled.
void DeviceLane::fail(Step &step) {
    if (std::exchange(step.failed, true))
        return;
    // A peer's loss is not this device's.
    const Request &request = *step.request;
    const bool from_peer = request.kind == Request::Kind::copy && request.source->device &&
                           request.source->device != &device_;
    if (step.request->fail()->error.status() == CTRL_ERROR_DEVICE_LOST &&
        !(from_peer && request.source->device->lost()))
        device_.lose();
}

} // namespace ctrl
