// The functions of <ctrl/function.h>. A call is a short program of the public API.
#include "api/boundary.hpp"
#include "dynamic/array.hpp"
#include "dynamic/description.hpp"
#include "errors/returned_errors.hpp"
#include "runtime/call.hpp"
#include "support/device_names.hpp"
#include "support/parameters.hpp"

#include <ctrl/interpreter/in_place.hpp>
#include <ctrl/transfer.h>

using namespace ctrl;
using namespace ctrl::dynamic;

struct CtrlFunction {
    CtrlFunction(const Description &of, PCtrl own, bool shares)
        : description(of), controller(own), shares_host_memory(shares) {}

    const Description &description;
    PCtrl controller;
    bool shares_host_memory;
    std::mutex mutex;
    std::vector<std::unique_ptr<CtrlCall>> idle; // under `mutex`; they keep their tiles
};

namespace {

using interpreter::least_in_place;

// Without the kernel's name, which the user's own call will add.
void must(bool done) {
    if (done)
        return;
    const std::string_view text = Ctrl_LastError();
    throw Error(Ctrl_LastStatus(),
                std::string(text.substr(text.starts_with('\'') ? text.find(": ") + 2 : 0)));
}

std::size_t bytes_of(const CtrlPort &port) {
    return port.length * port.type->size;
}

CtrlArray array_like(const CtrlPort &port, const void *data) {
    return port.rank > 0 ? ctrl_array(data, port.type, port.rank, port.shape, 0)
                         : ctrl_array(data, port.type, port.scalar ? 0 : 1, &port.length, 0);
}

void check_arrays(const char *what, const std::vector<CtrlPort> &ports,
                  std::span<const CtrlArray> arrays) {
    if (arrays.size() != ports.size()) {
        std::string names;
        for (const CtrlPort &port : ports)
            names += fmt::format("{}{}", names.empty() ? "" : ", ", port.name);
        raise(CTRL_ERROR_INVALID, "it takes {} {}{} ({}), and was given {}", ports.size(), what,
              ports.size() == 1 ? "" : "s", names, arrays.size());
    }
    for (std::size_t i = 0; i < ports.size(); i++)
        about(what, ports[i].name, [&] {
            check(arrays[i]);
            check_shapes(array_like(ports[i], nullptr), arrays[i]);
        });
}

// A board, then a GPU, then a CPU's OpenCL, then an emulator.
std::string choose_device(const Description &description) {
    const bool source = find_implementation(*description.prototype, CTRL_KIND_NATIVE_SOURCE);
    const bool binary = find_implementation(*description.prototype, CTRL_KIND_NATIVE_BINARY);
    const auto merit = [&](const CtrlDeviceInfo &device) {
        const std::string_view name = device.problem ? "" : device.name;
        if (name.starts_with("fpga:"))
            return device.emulator ? 1 : binary ? 4 : 0;
        return !name.starts_with("opencl:") || !source ? 0 : device.shares_host_memory ? 2 : 3;
    };
    const std::vector<CtrlDeviceInfo> devices = Runtime::for_call().registry.list();
    const CtrlDeviceInfo &best = *std::ranges::max_element(devices, {}, merit);
    if (merit(best) == 0)
        raise(CTRL_ERROR_NO_DEVICE, "it needs {}, and there is none: `ctrl devices` says why",
              source ? "an OpenCL device" : "an FPGA");
    return best.name;
}

void prepare(const Description &description, PCtrl controller, const CtrlDeviceInfo &device) {
    std::size_t bytes = 0;
    for (const auto *ports : {&description.input_ports, &description.output_ports})
        for (const CtrlPort &port : *ports)
            if (ports == &description.output_ports ||
                description.prototype->parameters[port.position].role == CTRL_ROLE_IN)
                bytes += bytes_of(port);
    // A driver that works in the host's memory may report only a part of it.
    const std::size_t memory =
        device.shares_host_memory ? Runtime::get().topology.memory() : device.memory;
    if (memory != 0 && bytes > memory)
        raise(CTRL_ERROR_NO_MEMORY, "the lengths of its arrays come to {}, and {} has {}",
              byte_size(bytes), device.name, byte_size(memory));
    if (const std::string_view name = device.name; name == "cpu" || name.starts_with("cuda:"))
        raise(CTRL_ERROR_NO_KERNEL,
              "{} runs no native kernel: a .cl file needs a device opencl:N, "
              "and a binary fpga:N; `ctrl devices` lists them",
              name);
    if (const std::string_view name = device.name;
        name.starts_with("opencl:") && name.find('+') == std::string_view::npos &&
        !find_implementation(*description.prototype, CTRL_KIND_NATIVE_SOURCE))
        raise(CTRL_ERROR_NO_KERNEL,
              "its binaries need a device fpga:N; for {}, name a .cl file in the field 'source'",
              name);
    must(ctrl_prepare({}, controller, description.prototype) == CTRL_OK);
}

} // namespace

// One thread at a time uses it.
struct CtrlCall {
  public:
    explicit CtrlCall(CtrlFunction &of)
        : function(of), description_(of.description), controller_(of.controller),
          slots_(description_.prototype->parameter_count), arguments_(slots_.size()) {}
    CtrlCall(const CtrlCall &) = delete;

    // This waits for what is in flight on the caller's memory.
    ~CtrlCall() {
        const ReturnedErrors returning;
        free_wraps();
        for (const Slot &slot : slots_)
            if (slot.own.view.rank > 0)
                ctrl_free({}, controller_, &slot.own, 1);
    }

    void begin(CtrlSite at, std::span<const CtrlArray> inputs, std::span<const CtrlArray> outputs,
               CtrlCallTimes *times) {
        site = at;
        times_ = times;
        lap(nullptr);
        for (std::size_t i = 0; i < inputs.size(); i++)
            about("input", description_.inputs[i].name,
                  [&] { fill(description_.inputs[i], inputs[i]); });
        outputs_.assign(outputs.begin(), outputs.end());
        results_.clear();
        for (std::size_t i = 0; i < outputs.size(); i++)
            about("output", description_.outputs[i].name,
                  [&] { clear(description_.outputs[i], outputs[i]); });
        lap(&CtrlCallTimes::conversion);

        for (std::size_t i = 0; times && i < arguments_.size(); i++)
            if (!arguments_[i].value)
                must(ctrl_move_to({}, controller_, &arguments_[i].tile, 1) == CTRL_OK);
        lap(&CtrlCallTimes::transfer);
        must(ctrl_launch_with({}, controller_, description_.prototype, nullptr, arguments_.data(),
                              std::ssize(arguments_)) == CTRL_OK);
        lap(&CtrlCallTimes::kernel);
    }

    bool await(double seconds) {
        return ctrl_await_tiles({}, controller_, results_.data(), std::ssize(results_), false,
                                seconds);
    }

    void end() {
        must(ctrl_read_tiles({}, controller_, results_.data(), std::ssize(results_)) == CTRL_OK);
        free_wraps();
        lap(&CtrlCallTimes::transfer);
        for (std::size_t i = 0; i < outputs_.size(); i++) {
            const CtrlPort &port = description_.outputs[i];
            if (results_[i].data != outputs_[i].data)
                about("output", port.name,
                      [&] { convert(outputs_[i], array_like(port, results_[i].data)); });
        }
        lap(&CtrlCallTimes::conversion);
    }

    CtrlFunction &function;
    CtrlSite site{};

  private:
    struct Slot {
        CtrlTile own{};
        std::uint64_t value = 0;
    };

    [[nodiscard]] CtrlRole role_of(const CtrlPort &port) const {
        return description_.prototype->parameters[port.position].role;
    }

    const CtrlTile &use_own_tile(const CtrlPort &port) {
        CtrlTile &tile = slots_[port.position].own;
        if (tile.view.rank == 0)
            tile = ctrl_tile_alloc({}, controller_, port.type, hitNewShapeSize(port.length));
        must(tile.view.rank > 0);
        arguments_[port.position] = {port.type, nullptr, tile};
        return tile;
    }

    // It fails if the memory is in a tile already, as when one array is given twice.
    bool use_in_place(const CtrlPort &port, const CtrlArray &array) {
        const bool may_be_spoilt =
            role_of(port) != CTRL_ROLE_OUT && !description_.only_read[port.position];
        if (bytes_of(port) < least_in_place || role_of(port) == CTRL_ROLE_IO || may_be_spoilt ||
            has_integer_na(array) || !same_type(*array.type, *port.type) ||
            !ctrl_array_is_dense(&array) ||
            reinterpret_cast<std::uintptr_t>(array.data) % description_.alignment != 0)
            return false;
        const CtrlTile tile =
            ctrl_tile_wrap({}, port.type, array.data, hitNewShapeSize(port.length));
        if (tile.view.rank > 0)
            arguments_[port.position] = {port.type, nullptr, wraps_.emplace_back(tile)};
        return tile.view.rank > 0;
    }

    void fill(const CtrlPort &port, const CtrlArray &array) {
        if (role_of(port) == CTRL_ROLE_INVAL) {
            arguments_[port.position] = {port.type, &slots_[port.position].value, {}};
            convert(array_like(port, &slots_[port.position].value), array);
        } else if (!use_in_place(port, array)) {
            const CtrlTile &tile = use_own_tile(port);
            must(ctrl_wait_tiles({}, controller_, &tile, 1) == CTRL_OK);
            convert(array_like(port, tile.data), array);
        }
    }

    void clear(const CtrlPort &port, const CtrlArray &array) {
        const CtrlTile &tile = arguments_[port.position].tile;
        if (role_of(port) == CTRL_ROLE_OUT) {
            if (use_in_place(port, array))
                prefer_huge_pages(array);
            else
                use_own_tile(port);
            // A request would cost a small tile more than the zeroing does.
            if (function.shares_host_memory && bytes_of(port) < least_in_place) {
                must(ctrl_wait_tiles({}, controller_, &tile, 1) == CTRL_OK);
                std::memset(tile.data, 0, bytes_of(port));
            } else {
                must(ctrl_discard({}, controller_, &tile, 1) == CTRL_OK);
            }
        }
        results_.push_back(tile);
    }

    void free_wraps() {
        if (!wraps_.empty())
            ctrl_free({}, controller_, wraps_.data(), std::ssize(wraps_));
        wraps_.clear();
    }

    // Charges the time since the last lap. A sync would also bring the wraps back to the host.
    void lap(double CtrlCallTimes::*step) {
        if (!times_)
            return;
        Call(Runtime::for_call(), *controller_, {}).wait_for_queue();
        const Clock::time_point before = std::exchange(lap_start_, Clock::now());
        if (step)
            times_->*step += std::chrono::duration<double>(lap_start_ - before).count();
        else
            *times_ = {};
    }

    const Description &description_;
    PCtrl controller_;
    std::vector<Slot> slots_; // these two by position
    std::vector<CtrlArgument> arguments_;
    std::vector<CtrlArray> outputs_;
    std::vector<CtrlTile> results_, wraps_;
    CtrlCallTimes *times_ = nullptr;
    Clock::time_point lap_start_;
};

namespace {

// A call that has failed is destroyed with its tiles, which may be poisoned.
CtrlCall *begin_call(CtrlSite site, CtrlFunction *function, const CtrlArray *inputs,
                     int input_count, const CtrlArray *outputs, int output_count,
                     CtrlCallTimes *times) {
    std::unique_ptr<CtrlCall> call;
    const auto begin = [&](Runtime &) {
        const Description &description = required(function, "the function")->description;
        check_arrays("input", description.input_ports, listed(inputs, input_count));
        check_arrays("output", description.output_ports, listed(outputs, output_count));
        std::unique_ptr<CtrlCall> taken;
        if (const std::lock_guard lock(function->mutex); !function->idle.empty()) {
            taken = std::move(function->idle.back());
            function->idle.pop_back();
        }
        if (!taken)
            taken = std::make_unique<CtrlCall>(*function);
        const ReturnedErrors returning;
        taken->begin(site, listed(inputs, input_count), listed(outputs, output_count), times);
        call = std::move(taken);
    };
    guarded(site, "the call", begin, function ? function->description.name : nullptr);
    return call.release();
}

} // namespace

const CtrlDescription *ctrl_description_read(CtrlSite site, const char *path) {
    try {
        return &read_description(required(path, "its path"));
    } catch (...) {
        report(error_of_call(site, "the description", nullptr));
        return nullptr;
    }
}

CtrlFunction *ctrl_function_open(CtrlSite site, const CtrlDescription *given, const char *device) {
    std::unique_ptr<CtrlFunction> function;
    const auto open = [&](Runtime &) {
        const Description &description = Description::of(*required(given, "the description"));
        std::string name = wanted_device(device ? device : "auto");
        if (name == "auto")
            name = choose_device(description);
        PCtrl controller = ctrl_open(site, name.c_str(), CTRL_POLICY_ASYNC);
        if (!controller)
            return;
        const ReturnedErrors returning;
        const CtrlDeviceInfo info = Ctrl_Device(controller);
        try {
            prepare(description, controller, info);
        } catch (...) {
            Ctrl_Destroy(controller);
            throw;
        }
        function = std::make_unique<CtrlFunction>(description, controller, info.shares_host_memory);
    };
    guarded(site, "the loading", open, given ? given->name : nullptr);
    return function.release();
}

void ctrl_function_close(CtrlFunction *function) {
    if (const std::unique_ptr<CtrlFunction> owned{function}) {
        owned->idle.clear();
        ctrl_destroy({}, owned->controller);
    }
}

void ctrl_function_trim(CtrlFunction *function) {
    std::vector<std::unique_ptr<CtrlCall>> idle;
    if (function) {
        const std::lock_guard lock(function->mutex);
        idle.swap(function->idle);
    }
}

PCtrl ctrl_function_controller(const CtrlFunction *function) {
    return function ? function->controller : nullptr;
}

CtrlArray ctrl_output_like(const CtrlDescription *description, int output, const CtrlArray *inputs,
                           int input_count) {
    if (!description || output < 0 || output >= description->output_count)
        return {};
    const CtrlPort &port = description->outputs[output];
    for (int i = 0; !port.scalar && port.rank == 0 && i < input_count; i++)
        if (inputs[i].rank > 0 && inputs[i].rank <= CTRL_MAX_RANK &&
            element_count(inputs[i]) == port.length)
            return ctrl_array(nullptr, port.type, inputs[i].rank, inputs[i].shape, 0);
    return array_like(port, nullptr);
}

CtrlStatus ctrl_invoke(CtrlSite site, CtrlFunction *function, const CtrlArray *inputs,
                       int input_count, const CtrlArray *outputs, int output_count,
                       CtrlCallTimes *times) {
    CtrlCall *call = begin_call(site, function, inputs, input_count, outputs, output_count, times);
    return call ? ctrl_invoke_end(call) : Ctrl_LastStatus();
}

CtrlCall *ctrl_invoke_begin(CtrlSite site, CtrlFunction *function, const CtrlArray *inputs,
                            int input_count, const CtrlArray *outputs, int output_count) {
    return begin_call(site, function, inputs, input_count, outputs, output_count, nullptr);
}

bool ctrl_invoke_await(CtrlCall *call, double seconds) {
    return !call || call->await(seconds);
}

CtrlStatus ctrl_invoke_end(CtrlCall *call) {
    const auto end = [&](Runtime &) {
        std::unique_ptr<CtrlCall> owned(required(call, "it"));
        const ReturnedErrors returning;
        owned->end();
        const std::lock_guard lock(call->function.mutex);
        call->function.idle.push_back(std::move(owned));
    };
    return guarded(call ? call->site : CtrlSite{}, "the call", end,
                   call ? call->function.description.name : nullptr);
}
