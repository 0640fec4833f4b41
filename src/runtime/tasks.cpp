#include "runtime/tasks.hpp"

#include "runtime/cut_launch.hpp"
#include "runtime/eviction.hpp"
#include "runtime/group_launch.hpp"
#include "runtime/host_work.hpp"
#include "runtime/view_pieces.hpp"

#include <ctrl/host_task.h>

namespace ctrl {
namespace {

// Checks the tiles and makes their images. False if the device cannot hold them all.
bool seat(Call &call, Task &task, Device &device, const CtrlPrototype &prototype,
          const void *arguments) {
    std::vector<TaskOperand> &operands = call.runtime.operands;
    for (;;) {
        gather_operands(prototype, arguments, operands);
        try {
            task.bind();
            return true;
        } catch (const Error &error) {
            if (error.status() != CTRL_ERROR_NO_MEMORY || device.memory == host_memory)
                throw;
        }
        try {
            const Storages storages = storages_of(operands);
            if (!could_fit(device, span_of(storages)))
                return false;
            (void)make_images(call, device, span_of(storages));
        } catch (const Error &error) {
            if (error.status() != CTRL_ERROR_NO_MEMORY)
                throw;
            return false;
        }
    }
}

// Throws if one of the kernels writes what another uses, since they have no order.
void check_apart(std::span<const TaskOperand> operands, const JointKernel &joint) {
    for (auto a = operands.begin(); a != operands.end(); ++a)
        for (auto b = operands.begin(); b != a; ++b)
            if (joint.member_of(a->parameter) != joint.member_of(b->parameter) && conflict(*a, *b))
                raise(CTRL_ERROR_INVALID,
                      "'{}' and '{}' overlap, and one is written: kernels that run together have "
                      "no order, so pass the data through a channel",
                      b->parameter.name, a->parameter.name);
}

Request &record(Task &task, const Ctrl_Thread &threads, const void *arguments) {
    Request *request = nullptr;
    commit([&] {
        task.fetch();
        request = &task.record(threads, arguments);
    });
    return *request;
}

// Under the sync policy the caller does the work itself if it is the host's.
template <class RunHere>
void start(Call &call, Request &request, Executor &executor, bool host_work, RunHere &&run_here) {
    const Ticket ticket = request.ticket();
    const bool waits = call.controller.synchronous && !request.endless();
    const bool here = waits && host_work;
    Waiter caller; // others may look at it until this thread has the lock again
    bool ready = false;
    commit([&] { ready = call.link(request, here ? caller : executor); });
    std::optional<trace::Stall> stall;
    if (here && !ready)
        stall.emplace(call.runtime.found, call.site);
    if (waits)
        commit([&] { call.forward(call.runtime.operands); });
    stall ? call.await(caller) : call.lock.unlock();
    stall.reset();
    if (here) {
        run_here();
        request.end();
    } else if (ready) {
        call.dispatch(request, executor);
    }
    if (waits) {
        call.lock.lock();
        call.wait_for(ticket);
        call.surface_failures();
    }
}

void check(const Ctrl_Thread &threads) {
    const auto [x, y, z] = threads.count;
    if (threads.rank < 1 || threads.rank > 3)
        raise(CTRL_ERROR_INVALID, "the thread space is not set: call Ctrl_ThreadInit");
    if (x < 0 || y < 0 || z < 0)
        raise(CTRL_ERROR_INVALID, "the thread space {} x {} x {} has a negative extent", x, y, z);
    if (std::int64_t total = 0; __builtin_mul_overflow(x, y, &total) ||
                                __builtin_mul_overflow(total, z, &total) || total >> 56)
        raise(CTRL_ERROR_INVALID, "the thread space {} x {} x {} is past the limit of 2^56 threads",
              x, y, z);
}

void check(const Block &block, const Ctrl_Thread &threads) {
    for (int d = 0; d < 3; d++) {
        const std::int64_t begin = axes_of(block.begin)[d], end = axes_of(block.end)[d];
        if (begin < 0 || begin > end || end > axes_of(threads.count)[d])
            raise(CTRL_ERROR_INVALID,
                  "the block runs from {} up to {} in dimension {}, where the space has {} threads",
                  begin, end, d, axes_of(threads.count)[d]);
    }
}

void check_lanes(const Device &device, const Routine &routine) {
    if (device.thread() && routine.kernel && routine.kernel->endless &&
        !device.thread()->has_room_for(*routine.kernel))
        raise(CTRL_ERROR_INVALID, "{} runs {} endless launches already: call Ctrl_Stop",
              device.name, device.info.endless_lanes);
}

Ticket start_kernel(Call &call, Task &task, Device &device, Request &request) {
    const Ticket ticket = request.ticket();
    Executor *lane = nullptr;
    commit([&] { lane = &task.choose_lane(request); });
    start(call, request, *lane, !device.thread(), [&] { run_on_host(request); });
    return ticket;
}

// The tasks that the host runs always have their images.
Request &record_on_host(Call &call, const CtrlPrototype &prototype, const Routine &routine,
                        const void *arguments) {
    Task task(call, prototype, routine, call.runtime.registry.cpu(), call.runtime.operands);
    gather_operands(prototype, arguments, call.runtime.operands);
    task.bind();
    return record(task, Ctrl_Threads(1), arguments);
}

} // namespace

void admit(Call &call) {
    call.make_room();
    // A program that never waits must still learn of a fatal error.
    if (!errors_return())
        call.surface_failures();
}

Ticket launch_whole(Call &call, const LaunchCall &launch, Device &device, const Routine &routine,
                    Pace *pace) {
    Task task(call, launch.prototype, routine, device, call.runtime.operands);
    if (!seat(call, task, device, launch.prototype, launch.arguments)) {
        Share share = share_of(device, routine, launch, launch.space());
        share.pace = pace;
        return issue_share(call, launch, share);
    }
    check_lanes(device, routine);
    Request &request = record(task, launch.threads, launch.arguments);
    request.pace = pace;
    return start_kernel(call, task, device, request);
}

void issue_launch(Runtime &runtime, Controller &controller, CtrlSite site,
                  const CtrlPrototype &prototype, const Ctrl_Thread &threads,
                  const void *arguments) {
    check(threads);
    const LaunchCall launch{prototype, threads, static_cast<const std::byte *>(arguments)};
    if (checker::on() && checker::issue(runtime, controller, site, launch, launch.space()))
        return;
    if (controller.group)
        return launch_on_group(runtime, controller, site, launch, launch.space());
    Device &device = controller.device;
    device.check_alive();
    const Routine &routine = device.routine_for(prototype);
    Call call(runtime, controller, site);
    admit(call);
    if (Priorities::in_use() && device.thread() &&
        issue_in_view_pieces(call, launch, device, routine))
        return;
    launch_whole(call, launch, device, routine, nullptr);
}

void issue_block(Runtime &runtime, Controller &controller, CtrlSite site, const LaunchCall &given,
                 const Block &block) {
    check(given.threads);
    check(block, given.threads);
    // Each tile is its own whole.
    std::vector<CtrlPlacement> placements(given.placements ? 0
                                                           : given.prototype.parameter_count + 1);
    for (int i = 0; i + 1 < std::ssize(placements); i++)
        if (const CtrlParameter &parameter = given.prototype.parameters[i];
            parameter.role != CTRL_ROLE_INVAL)
            std::ranges::copy(given.tile(parameter).view.card, placements[i].card);
    LaunchCall launch = given;
    launch.placements = given.placements ? given.placements : placements.data();

    if (checker::on() && checker::issue(runtime, controller, site, launch, block))
        return;
    if (controller.group)
        return launch_on_group(runtime, controller, site, launch, block);
    Device &device = controller.device;
    device.check_alive();
    const Share share = share_of(device, device.routine_for(launch.prototype), launch, block);
    Call call(runtime, controller, site);
    admit(call);
    check_lanes(device, *share.routine);
    issue_share(call, launch, share);
}

void issue_together(Runtime &runtime, Controller &controller, CtrlSite site,
                    const JointLaunch &gathered) {
    for (const backend::Member &member : gathered.members())
        check(*reinterpret_cast<const Ctrl_Thread *>(gathered.arguments() + member.threads_offset));
    if (controller.group)
        raise(CTRL_ERROR_INVALID,
              "kernels run together on one board: open it alone, not in a group");
    Device &device = controller.device;
    device.check_alive();
    const JointKernel &joint = device.joint_kernel(gathered.members());

    Call call(runtime, controller, site);
    admit(call);
    Task task(call, joint.prototype(), joint.routine(), device, runtime.operands);
    if (!seat(call, task, device, joint.prototype(), gathered.arguments())) {
        gather_operands(joint.prototype(), gathered.arguments(), runtime.operands);
        raise(
            CTRL_ERROR_NO_MEMORY, "their tiles need {} of memory at once, and {}: use smaller ones",
            byte_size(bytes_of(span_of(storages_of(runtime.operands)))), device.describe_memory());
    }
    if (!gathered.shares_tiles)
        check_apart(runtime.operands, joint);
    check_lanes(device, joint.routine());
    start_kernel(call, task, device, record(task, Ctrl_Threads(1), gathered.arguments()));
}

void issue_on_workers(Call &call, const BuiltIn &built_in, const void *arguments) {
    admit(call);
    Request &request = record_on_host(call, built_in.prototype, built_in.routine, arguments);
    start(call, request, call.runtime.workers, true, [&] { run_on_host(request); });
}

void wait_for_launches(Runtime &runtime, Controller &controller, CtrlSite site,
                       const std::function<bool(const Request &)> &wanted) {
    Call call(runtime, controller, site);
    runtime.found.restart(nullptr);
    controller.queue.find(runtime.found, wanted);
    call.wait_for_found();
    call.surface_failures();
}

void issue_host_task(Runtime &runtime, Controller &controller, CtrlSite site, int lane_number,
                     const CtrlPrototype &prototype, const void *arguments) {
    if (lane_number < 0 || lane_number >= CTRL_MAX_HOST_LANES)
        raise(CTRL_ERROR_INVALID, "there is no lane {}: give one from 0 to {}", lane_number,
              CTRL_MAX_HOST_LANES - 1);

    Call call(runtime, controller, site);
    admit(call);
    HostLane &lane = runtime.host_lane(controller, lane_number);
    Request &request = record_on_host(call, prototype, host_routine(prototype), arguments);
    request.errors_are_fatal = !errors_return();
    commit([&] { runtime.found.add(std::exchange(lane.newest, request.ticket())); });
    start(call, request, lane, true, [&] { lane.run(request); });
}

} // namespace ctrl
