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
        // A program that never waits must still learn of a fatal error.
        if (!errors_return())
            call.surface_failures();
        with_memory(call, [&] { resolve(); });
    }

    // Adds the transfers and the request, whose predecessors are left in `runtime.found`.
    Request &record(const Ctrl_Thread &threads);

  private:
    void resolve();
    void resolve(const CtrlParameter &parameter);
    void bind(TaskOperand &operand);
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

Request &Task::record(const Ctrl_Thread &threads) {
    // A device that works in the host's memory would have to pin the twin, which can fail.
    const bool may_rename = !device_.thread() || device_.memory != host_memory;
    bool any_reduction = false;
    for (const TaskOperand &operand : operands_) {
        if (reduces(operand.parameter))
            any_reduction = true;
        else if (call_.fetch(operand, *operand.image, may_rename))
            for (TaskOperand &each : operands_)
                bind(each);
    }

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
    bool ready = false;
    commit([&] { ready = call.link(request, executor); });
    call.lock.unlock();
    if (ready && host_work && call.controller.synchronous) {
        run_here();
        request.end();
    } else if (ready) {
        executor.push(request);
    }
    if (call.controller.synchronous) {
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
    Request *request = nullptr;
    commit([&] { request = &task.record(threads); });
    start(call, *request, call.compute_lane(device, *request), !device.thread(),
          [&] { run_on_host(*request); });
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
