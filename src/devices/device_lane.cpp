#include "devices/device_lane.hpp"

#include "devices/device.hpp"
#include "host/host_copy.hpp"

namespace ctrl {
namespace {

// A driver whose own queue is full makes the caller wait, which would hold up the other lanes.
constexpr std::size_t max_steps = 128;

} // namespace

DeviceLane::DeviceLane(Device &device, WorkerPool &workers, Inbox &inbox, bool computes)
    : Executor(computes), device_(device), workers_(workers), inbox_(inbox),
      lane_(device.driver().open_lane()), resources_(device.driver(), lane_->stream()) {}

bool DeviceLane::can_take(const Request &request) const {
    if (staging_ && !ring_->has_room())
        return false;
    // With no stream to order its work, a library kernel must find the lane empty.
    const bool acts_at_once =
        request.kind == Request::Kind::task && !request.routine->kernel && !resources_.stream();
    return in_flight_.size() < (acts_at_once ? 1 : max_steps);
}

bool DeviceLane::enqueue() {
    if (waiting_.empty() || !can_take(static_cast<Request &>(waiting_.front())))
        return false;
    Step &step =
        in_flight_.emplace_back(Step{.request = &static_cast<Request &>(waiting_.front())});
    try {
        device_.check_alive();
        enqueue_step(step);
    } catch (...) {
        fail(step);
        step.ends_request = true;
    }
    // Even a step that failed may have left commands that use its memory.
    try {
        device_.check_alive();
        lane_->fence();
    } catch (...) {
        device_.lose();
    }
    if (step.ends_request) {
        staging_.reset();
        waiting_.pop().start();
    }
    return true;
}

void DeviceLane::enqueue_step(Step &step) {
    Request &request = *step.request;
    if (staging_)
        return enqueue_staged(step);
    if (!request.admit()) {
        step.failed = true;
    } else if (request.kind == Request::Kind::task) {
        enqueue_task(request);
    } else if (request.kind == Request::Kind::copy && needs_staging(request)) {
        staging_ = request.rects();
        enqueue_staged(step);
    } else {
        enqueue_copy(request);
    }
}

void DeviceLane::enqueue_task(Request &request) {
    if (!request.routine->kernel)
        request.call(&resources_);
    else if (!request.idle)
        lane_->launch(*request.routine->kernel, request.launch());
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
    const Storage &storage = request.target->storage;
    if (storage.block().pin_for_transfer(device_.driver(), storage.geometry.bytes_of(request.box),
                                         storage.geometry.bytes()))
        return false;
    if (!ring_)
        ring_.emplace(device_.driver().allocate_staging(StagingRing::capacity));
    return ring_->needed();
}

// One piece of a copy, packed densely in the ring. The host's copy of one overlaps the device's of
// the next.
void DeviceLane::enqueue_staged(Step &step) {
    step.ends_request = false;
    if (!ring_->has_room())
        return;
    const Request &request = *step.request;
    const backend::Rect rect = staging_->next(StagingRing::largest_piece).value();
    step.ends_request = staging_->done();
    step.staged = ring_->take(rect.width * rect.rows);

    backend::Rect pack = rect, unpack = rect;
    pack.to = unpack.from = {0, rect.width};
    if (request.target->device) {
        copy_rect(workers_, step.staged.address, request.source->address, pack);
        lane_->upload(*request.target->buffer, step.staged.address, unpack);
    } else {
        lane_->download(step.staged.address, *request.source->buffer, pack);
        step.unpack = unpack;
    }
}

bool DeviceLane::retire() {
    if (in_flight_.empty())
        return false;
    Step &step = in_flight_.front();
    try {
        device_.check_alive();
        if (!lane_->poll())
            return false;
        if (step.unpack)
            copy_rect(workers_, step.request->target->address, step.staged.address, *step.unpack);
    } catch (...) {
        device_.lose();
        if (step.ends_request)
            fail(step);
    }
    if (step.staged.address)
        ring_->give_back(step.staged);
    if (step.ends_request)
        step.request->end();
    in_flight_.pop_front();
    return true;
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
