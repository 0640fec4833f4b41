#include "runtime/runtime.hpp"

#include "host/task_scope.hpp"
#include "runtime/exit.hpp"
#include "runtime/host_work.hpp"

#include <pthread.h>

namespace ctrl {
namespace {

constexpr std::size_t closed_controllers_kept = 1024;

std::atomic<bool> made{false}; // the one runtime

} // namespace

Runtime::Runtime()
    : workers(topology, [](Node &node) { run_on_host(static_cast<Request &>(node)); }),
      registry(topology, workers), host_cache(topology.memory() / 16),
      own({registry.cpu()}, CTRL_POLICY_ASYNC, requests) {
    workers.start();
    pthread_atfork(nullptr, nullptr, [] { get().forked_ = true; });
    made = true;
}

Runtime &Runtime::get() {
    static Runtime &runtime = *std::make_unique<Runtime>().release();
    return runtime;
}

bool Runtime::started() {
    return made;
}

bool Runtime::usable_here() {
    return !TaskScope::current() && !get().forked_;
}

Runtime &Runtime::for_call() {
    if (TaskScope::current())
        raise(CTRL_ERROR_INVALID,
              "a task may not issue requests or wait, since it could wait for itself: make this "
              "call from the program, and give the task its tiles as parameters");
    Runtime &runtime = get();
    if (runtime.forked_)
        raise(CTRL_ERROR_INVALID, "libctrl cannot be used after a fork by a process that had used "
                                  "it: fork first, or exec in the child");
    return runtime;
}

Controller &Runtime::open(Target target, CtrlPolicy policy) {
    if (policy != CTRL_POLICY_SYNC && policy != CTRL_POLICY_ASYNC)
        raise(CTRL_ERROR_INVALID, "the policy is {}: give CTRL_POLICY_SYNC or CTRL_POLICY_ASYNC",
              static_cast<int>(policy));
    const std::lock_guard lock(issue_lock);
    Controller &controller =
        controllers.emplace_back(target, exiting ? CTRL_POLICY_SYNC : policy, requests);
    controller.for_each_device([](Device &device) {
        if (!std::exchange(device.has_had_controller, true))
            finish_at_exit();
    });
    has_groups |= target.group != nullptr;
    return controller;
}

bool Runtime::any_host_task() const {
    return std::ranges::any_of(lanes_, [](const HostLane &lane) { return lane.newest.pending(); });
}

void Runtime::close(Controller &controller) {
    if (controller.destroyed.exchange(true))
        return;
    for (const auto &[number, lane] : std::exchange(controller.lanes, {})) {
        lane->reset();
        spare_lanes_.push_back(lane);
    }
    controller.queue.trim();
    const auto position =
        std::ranges::find_if(controllers, [&](const Controller &c) { return &c == &controller; });
    closed_.splice(closed_.end(), controllers, position);
    if (closed_.size() > closed_controllers_kept)
        closed_.pop_front();
}

HostLane &Runtime::host_lane(Controller &controller, int number) {
    if (const auto known = controller.lanes.find(number); known != controller.lanes.end())
        return *known->second;
    if (spare_lanes_.empty())
        spare_lanes_.push_back(&lanes_.emplace_back());
    HostLane &lane = *(controller.lanes[number] = spare_lanes_.back());
    spare_lanes_.pop_back();
    return lane;
}

} // namespace ctrl
