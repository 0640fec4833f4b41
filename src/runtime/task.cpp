#include "runtime/task.hpp"

#include "support/parameters.hpp"

namespace ctrl {
namespace {

[[noreturn, gnu::cold]] void blame(const CtrlParameter &parameter) {
    throw current_error(fmt::format("argument '{}'", parameter.name), CTRL_ERROR_INVALID);
}

} // namespace

void gather_operands(const CtrlPrototype &prototype, const void *arguments,
                     std::vector<TaskOperand> &operands) {
    operands.clear();
    for (const CtrlParameter &parameter : parameters_of(prototype)) {
        if (parameter.role == CTRL_ROLE_INVAL)
            continue;
        const CtrlTile &tile = tile_of(parameter, arguments);
        try {
            const TaskOperand &operand = operands.emplace_back(tile, parameter);
            if (reduces(parameter) && operand.box().elements() != 1)
                raise(CTRL_ERROR_INVALID,
                      "a reduction needs a tile of one element, and this one is {}",
                      to_string(tile.view));
        } catch (const Error &) {
            blame(parameter);
        }
    }
}

void Task::bind() {
    for (TaskOperand &operand : operands_) {
        try {
            Image *known = operand.storage().find_image(device_.memory);
            operand.image = known ? known : &operand.storage().image_on(device_);
            if (routine_.kernel && device_.thread())
                operand.buffer = &operand.image->buffer_for(device_);
        } catch (const Error &) {
            blame(operand.parameter);
        }
    }
}

bool Task::distinct() const {
    for (auto a = operands_.begin(); a != operands_.end(); ++a)
        for (auto b = operands_.begin(); b != a; ++b)
            if (conflict(*a, *b))
                return false;
    return true;
}

// Brings the operand's data to its memory. True if that changed the current image.
bool Task::prepare(const TaskOperand &operand, bool may_rename) {
    using TwinUsers = Storage::TwinUsers;
    Storage &storage = operand.storage();
    Image *image = operand.image;
    if (!image->device) {
        const TwinUsers user = routine_.built_in ? TwinUsers::runtime : TwinUsers::anyone;
        const bool allowed = storage.host_twin_users() <= user;
        // A program that mixes the two kinds of user would pay for this copy again and again.
        if (!allowed && image != &storage.home()) {
            call_.return_home(storage, TwinUsers::nobody);
            image = &storage.home();
        }
        // A device that works in the host's memory would have to pin the twin, which can fail.
        may_rename = may_rename && allowed && !device_.thread();
    }
    const bool renamed =
        routine_.replaces(operand.parameter.role)
            ? routine_.built_in && may_rename && call_.replace(operand, *image)
            : call_.fetch(operand, *image, may_rename) ||
                  (operand.write && may_rename && call_.copy_on_write(operand, *image));
    return renamed || image != operand.image;
}

void Task::fetch(bool may_rename) {
    for (const TaskOperand &operand : operands_)
        if (!operand.rim && !in_place(operand) && prepare(operand, may_rename))
            bind();
}

Request &Task::record(const Ctrl_Thread &threads, const void *given) {
    bool any_reduction = false;
    for (const TaskOperand &operand : operands_) {
        any_reduction |= reduces(operand.parameter);
        call_.relieve(*operand.image);
    }

    Request &request = call_.begin(Request::Kind::task);
    request.prototype = &prototype_;
    request.routine = &routine_;
    request.threads = threads;
    request.idle = !any_reduction && (!threads.count.x || !threads.count.y || !threads.count.z);
    request.distinct = !routine_.built_in && distinct();
    std::byte *arguments = request.hold_arguments(given, prototype_.arguments_size);
    request.images.assign(prototype_.parameter_count, nullptr);
    request.buffers.assign(prototype_.parameter_count, nullptr);

    for (const TaskOperand &operand : operands_) {
        Image &image = *operand.image;
        const std::ptrdiff_t index = &operand.parameter - prototype_.parameters;
        request.images[index] = &image;
        request.buffers[index] = operand.buffer;
        const std::uintptr_t data = request.base_of(index) + operand.offset;
        std::memcpy(arguments + operand.parameter.offset, &data, sizeof data);
        image.last_used = request.serial();
        image.tracker.access(operand.box(), !operand.part, operand.write, request.ticket(),
                             call_.runtime.found);
        if (operand.write && !operand.rim)
            operand.storage().coherence.written(image.memory, operand.box());
        call_.touch(operand);
    }
    if (call_.runtime.has_groups &&
        (!call_.controller.group || !routine_.device || routine_.built_in))
        for (const TaskOperand &operand : operands_)
            operand.storage().stay.end();
    return request;
}

// An endless launch follows all the controller's earlier work, which might otherwise stop it by
// asking for another configuration.
Executor &Task::choose_lane(Request &request) {
    if (device_.thread() && routine_.kernel) {
        device_.thread()->order_by_state(request, call_.runtime.found);
        if (routine_.kernel->endless)
            call_.controller.queue.find(call_.runtime.found, std::not_fn(&Request::endless));
    }
    return call_.compute_lane(device_, request);
}

} // namespace ctrl
