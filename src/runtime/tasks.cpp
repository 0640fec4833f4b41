#include "runtime/tasks.hpp"

#include "runtime/tiles.hpp"

#include <ctrl/host_task.h>

namespace ctrl {
namespace {

bool reduces(const CtrlParameter &parameter) {
    return parameter.role >= CTRL_ROLE_REDUCE_SUM;
}

// A task on its way into the graph.
class Task {
  public:
    Task(Call &call, const CtrlPrototype &prototype, const Routine &routine, Device &device,
         const void *arguments)
        : call_(call), prototype_(prototype), routine_(routine), device_(device),
          arguments_(static_cast<const std::byte *>(arguments)), operands_(call.runtime.operands) {
        call.make_room();
        // A program that never waits must still learn of a fatal error.
        if (!errors_return())
            call.surface_failures();
        with_memory(call, [&] { resolve(); });
    }

    // Adds the transfers and the request, whose predecessors are left in `runtime.found`.
    Request &record(const Ctrl_Thread &threads);

    // Throws if one of the kernels writes what another uses, since they have no order.
    void check_apart(const JointKernel &joint) const;

  private:
    void resolve();
    void resolve(const CtrlParameter &parameter);
    void bind(TaskOperand &operand);
    bool prepare(const TaskOperand &operand);
    [[nodiscard]] bool distinct() const;

    Call &call_;
    const CtrlPrototype &prototype_;
    const Routine &routine_;
    Device &device_;
    const std::byte *arguments_;
    std::vector<TaskOperand> &operands_;
};

// Checks the tiles and makes their images: all that can fail.
void Task::resolve() {
    operands_.clear();
    for (const CtrlParameter &parameter :
         std::span(prototype_.parameters, prototype_.parameter_count)) {
        try {
            if (parameter.role != CTRL_ROLE_INVAL)
                resolve(parameter);
        } catch (const Error &) {
            throw current_error(fmt::format("argument '{}'", parameter.name), CTRL_ERROR_INVALID);
        }
    }
}

void Task::resolve(const CtrlParameter &parameter) {
    const auto &tile = *reinterpret_cast<const CtrlTile *>(arguments_ + parameter.offset);
    TaskOperand &operand = operands_.emplace_back(tile, parameter);
    if (reduces(parameter) && operand.box().elements() != 1)
        raise(CTRL_ERROR_INVALID, "a reduction needs a tile of one element, and this one is {}",
              to_string(tile.view));
    bind(operand);
}

void Task::bind(TaskOperand &operand) {
    operand.image = &operand.storage().image_on(device_);
    if (routine_.kernel && device_.thread())
        operand.buffer = &operand.image->buffer_for(device_);
}

bool Task::distinct() const {
    for (auto a = operands_.begin(); a != operands_.end(); ++a)
        for (auto b = operands_.begin(); b != a; ++b)
            if (a->slot == b->slot && (a->write || b->write) && overlap(a->box(), b->box()))
                return false;
    return true;
}

void Task::check_apart(const JointKernel &joint) const {
    for (auto a = operands_.begin(); a != operands_.end(); ++a)
        for (auto b = operands_.begin(); b != a; ++b)
            if (joint.member_of(a->parameter) != joint.member_of(b->parameter) &&
                a->slot == b->slot && (a->write || b->write) && overlap(a->box(), b->box()))
                raise(CTRL_ERROR_INVALID,
                      "'{}' and '{}' overlap, and one is written: kernels that run together have "
                      "no order, so pass the data through a channel",
                      b->parameter.name, a->parameter.name);
}

// Brings the operand's data to its memory. True if that changed the current image.
bool Task::prepare(const TaskOperand &operand) {
    using TwinUsers = Storage::TwinUsers;
    Storage &storage = operand.storage();
    Image *image = operand.image;
    bool may_rename = true;
    if (!image->device) {
        const TwinUsers user = routine_.built_in ? TwinUsers::runtime : TwinUsers::anyone;
        const bool allowed = storage.host_twin_users() <= user;
        // A program that mixes the two kinds of user would pay for this copy again and again.
        if (!allowed && image != &storage.home()) {
            call_.return_home(storage, TwinUsers::nobody);
            image = &storage.home();
        }
        // A device that works in the host's memory would have to pin the twin, which can fail.
        may_rename = allowed && !device_.thread();
    }
    const bool renamed = routine_.replaces(operand.parameter.role)
                             ? routine_.built_in && may_rename && call_.replace(operand, *image)
                             : call_.fetch(operand, *image, may_rename) ||
                                   (operand.write && call_.copy_on_write(operand, *image));
    return renamed || image != operand.image;
}

Request &Task::record(const Ctrl_Thread &threads) {
    bool any_reduction = false;
    for (const TaskOperand &operand : operands_) {
        any_reduction |= reduces(operand.parameter);
        if (prepare(operand))
            for (TaskOperand &each : operands_)
                bind(each);
    }

    for (const TaskOperand &operand : operands_)
        call_.relieve(*operand.image);

    Request &request = call_.begin(Request::Kind::task);
    request.prototype = &prototype_;
    request.routine = &routine_;
    request.threads = threads;
    request.idle = !any_reduction && (!threads.count.x || !threads.count.y || !threads.count.z);
    request.distinct = distinct();
    std::byte *arguments = request.hold_arguments(arguments_, prototype_.arguments_size);
    request.images.assign(prototype_.parameter_count, nullptr);
    request.buffers.assign(prototype_.parameter_count, nullptr);

    for (const TaskOperand &operand : operands_) {
        Image &image = *operand.image;
        const std::ptrdiff_t index = &operand.parameter - prototype_.parameters;
        request.images[index] = &image;
        request.buffers[index] = operand.buffer;
        const std::uintptr_t data = request.base_of(index) + operand.offset;
        std::memcpy(arguments + operand.parameter.offset, &data, sizeof data);
        image.tracker.access(operand.box(), !operand.part, operand.write, request.ticket(),
                             call_.runtime.found);
        if (operand.write)
            operand.storage().coherence.written(image.memory, operand.box());
        call_.touch(operand);
    }
    return request;
}

// Under the sync policy the caller does the work itself if it is the host's, and ready.
template <class RunHere>
void start(Call &call, Request &request, Executor &executor, bool host_work, RunHere &&run_here) {
    const Ticket ticket = request.ticket();
    const bool synchronous = call.controller.synchronous;
    const bool waits = synchronous && !request.endless();
    bool ready = false;
    commit([&] { ready = call.link(request, executor); });
    call.lock.unlock();
    if (ready && host_work && synchronous) {
        run_here();
        request.end();
    } else if (ready) {
        executor.push(request);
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

// An endless launch follows all the controller's earlier work, which might otherwise stop it by
// asking for another configuration.
void launch(Call &call, Task &task, const Routine &routine, const Ctrl_Thread &threads) {
    Device &device = call.controller.device;
    const backend::Kernel *kernel = device.thread() ? routine.kernel.get() : nullptr;
    if (kernel && kernel->endless && !device.thread()->has_room_for(*kernel))
        raise(CTRL_ERROR_INVALID, "{} runs {} endless launches already: call Ctrl_Stop",
              device.name, device.info.endless_lanes);
    Request *request = nullptr;
    commit([&] {
        request = &task.record(threads);
        if (kernel)
            device.thread()->order_by_state(*request, call.runtime.found);
        if (kernel && kernel->endless)
            call.controller.queue.find(call.runtime.found, std::not_fn(&Request::endless));
    });
    start(call, *request, call.compute_lane(device, *request), !device.thread(),
          [&] { run_on_host(*request); });
}

} // namespace

void issue_launch(Runtime &runtime, Controller &controller, CtrlSite site,
                  const CtrlPrototype &prototype, const Ctrl_Thread &threads,
                  const void *arguments) {
    check(threads);
    Device &device = controller.device;
    device.check_alive();
    const Routine &routine = device.routine_for(prototype);

    Call call(runtime, controller, site);
    Task task(call, prototype, routine, device, arguments);
    launch(call, task, routine, threads);
}

void issue_together(Runtime &runtime, Controller &controller, CtrlSite site,
                    const JointLaunch &gathered) {
    for (const backend::Member &member : gathered.members())
        check(*reinterpret_cast<const Ctrl_Thread *>(gathered.arguments() + member.threads_offset));
    Device &device = controller.device;
    device.check_alive();
    const JointKernel &joint = device.joint_kernel(gathered.members());

    Call call(runtime, controller, site);
    Task task(call, joint.prototype(), joint.routine(), device, gathered.arguments());
    task.check_apart(joint);
    launch(call, task, joint.routine(), Ctrl_Threads(1));
}

void issue_on_workers(Call &call, const CtrlPrototype &prototype, const Routine &routine,
                      const void *arguments) {
    Task task(call, prototype, routine, call.runtime.registry.cpu(), arguments);
    Request *request = nullptr;
    commit([&] { request = &task.record(Ctrl_Threads(1)); });
    start(call, *request, call.runtime.workers, true, [&] { run_on_host(*request); });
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
    HostLane &lane = runtime.host_lane(controller, lane_number);
    Task task(call, prototype, host_routine(prototype), runtime.registry.cpu(), arguments);
    Request *request = nullptr;
    commit([&] {
        request = &task.record(Ctrl_Threads(1));
        runtime.found.add(std::exchange(lane.newest, request->ticket()));
    });
    start(call, *request, lane, true, [&] { lane.run(*request); });
}

} // namespace ctrl
