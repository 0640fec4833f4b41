#include "function.hpp"

#include "kernel.hpp"
#include "output_pool.hpp"
#include "storage.hpp"

#include <ctrl/function.h>

#include <algorithm>
#include <vector>

namespace binding {
namespace {

using namespace nb::literals;

// Each call shares it, so it is let go of only when every call has ended.
struct Loaded final : Resource {
    Loaded(const CtrlDescription &of, CtrlFunction *opened)
        : description(of), handle(opened), pools(of.output_count) {}

    bool await(double) override { return true; }
    void finish() override {
        unlocked([&] { ctrl_function_close(handle); });
    }

    [[nodiscard]] std::span<const CtrlPort> inputs() const {
        return {description.inputs, std::size_t(description.input_count)};
    }
    [[nodiscard]] std::span<const CtrlPort> outputs() const {
        return {description.outputs, std::size_t(description.output_count)};
    }

    const CtrlDescription &description;
    CtrlFunction *const handle;
    std::vector<OutputPool> pools;
};

struct Function {
    std::shared_ptr<Loaded> loaded;
};

nb::tuple names_of(std::span<const CtrlPort> ports) {
    nb::list names;
    for (const CtrlPort &port : ports)
        names.append(port.name);
    return nb::tuple(names);
}

// "mmult(a, b)"
std::string signature_of(const Loaded &loaded) {
    const nb::str names(nb::str(", ").attr("join")(names_of(loaded.inputs())));
    return std::string(loaded.description.name) + "(" + names.c_str() + ")";
}

// One call and its arrays. If Ctrl-C ends the wait, it stays as a leftover.
class Call final : public Resource {
  public:
    Call(std::shared_ptr<Loaded> loaded, const nb::args &values, const nb::kwargs &named)
        : loaded_(std::move(loaded)), inputs_(loaded_->description.input_count),
          outputs_(loaded_->description.output_count) {
        collect();
        objects_.reserve(inputs_ + outputs_);
        arrays_.reserve(inputs_ + outputs_);
        if (values.size() + named.size() != std::size_t(inputs_))
            raise_error(PyExc_TypeError,
                        signature_of(*loaded_) + " takes " + std::to_string(inputs_) +
                            (inputs_ == 1 ? " input" : " inputs") + ", and was given " +
                            std::to_string(values.size() + named.size()));
        for (const CtrlPort &port : loaded_->inputs()) {
            const std::size_t i = arrays_.size();
            if (i >= values.size() && !named.contains(port.name))
                raise_error(PyExc_TypeError,
                            signature_of(*loaded_) + " lacks the input '" + port.name + "'");
            const nb::object value = i < values.size() ? nb::borrow(values[i]) : named[port.name];
            add(Array::from(value, {"input", port.name}, port.type));
            Storage::settle(site_, arrays_.back());
        }
        for (int i = 0; i < outputs_; i++) {
            const CtrlArray like =
                ctrl_output_like(&loaded_->description, i, arrays_.data(), inputs_);
            add(loaded_->pools[i].take(like));
        }
    }

    static nb::object run(const std::shared_ptr<Call> &call) {
        call->begin();
        try {
            wait_until([&](double seconds) { return call->await(seconds); });
        } catch (const nb::python_error &) {
            let_go(call);
            throw;
        }
        checked([&] { return ctrl_invoke_end(call->handle_); });
        return call->results();
    }

    nb::object profile() {
        CtrlCallTimes times{};
        checked([&] {
            return ctrl_invoke(site_, loaded_->handle, arrays_.data(), inputs_,
                               arrays_.data() + inputs_, outputs_, &times);
        });
        return nb::make_tuple(results(), nb::cast(times, nb::rv_policy::copy));
    }

    bool await(double seconds) override {
        return unlocked([&] { return ctrl_invoke_await(handle_, seconds); });
    }

    // Nobody wants the result, or its error.
    void finish() override {
        unlocked([&] { return ctrl_invoke_end(handle_); });
    }

  private:
    void add(Array array) {
        arrays_.push_back(array.view);
        objects_.push_back(std::move(array.object));
    }

    void begin() {
        handle_ = checked([&] {
            return ctrl_invoke_begin(site_, loaded_->handle, arrays_.data(), inputs_,
                                     arrays_.data() + inputs_, outputs_);
        });
    }

    [[nodiscard]] nb::object results() const {
        const auto result = [&](int i) -> nb::object {
            return arrays_[i].rank == 0 ? objects_[i][nb::tuple()] : objects_[i];
        };
        if (outputs_ < 2)
            return outputs_ == 0 ? nb::none() : result(inputs_);
        nb::list all;
        for (int i = 0; i < outputs_; i++)
            all.append(result(inputs_ + i));
        return nb::tuple(all);
    }

    std::shared_ptr<Loaded> loaded_;
    const int inputs_, outputs_;
    const CtrlSite site_ = caller_site();
    std::vector<CtrlArray> arrays_; // the inputs, then the outputs
    std::vector<nb::object> objects_;
    CtrlCall *handle_ = nullptr;
};

Function load(nb::handle file, const char *device) {
    const std::string path = path_of(file);
    if (access(path.c_str(), R_OK) != 0) {
        PyErr_SetFromErrnoWithFilename(PyExc_OSError, path.c_str());
        throw nb::python_error();
    }
    collect();
    const CtrlSite site = caller_site();
    const CtrlDescription *description =
        checked([&] { return ctrl_description_read(site, path.c_str()); });
    CtrlFunction *opened = checked([&] { return ctrl_function_open(site, description, device); });
    return {let_go_when_unused(std::make_shared<Loaded>(*description, opened))};
}

CtrlDeviceInfo device_of(const Function &function) {
    return unlocked(
        [&] { return ctrl_device({}, ctrl_function_controller(function.loaded->handle)); });
}

} // namespace

void bind_function(nb::module_ &module) {
    nb::class_<CtrlCallTimes>(module, "CallTimes", "Where a call's time went, in seconds.")
        .def_ro("conversion", &CtrlCallTimes::conversion)
        .def_ro("transfer", &CtrlCallTimes::transfer)
        .def_ro("kernel", &CtrlCallTimes::kernel)
        .def("__repr__", [](const CtrlCallTimes &times) {
            return nb::str("CallTimes(conversion={:.3g}, transfer={:.3g}, kernel={:.3g})")
                .format(times.conversion, times.transfer, times.kernel);
        });

    nb::class_<Function>(module, "Function", "A described kernel that is ready on one device.")
        .def_prop_ro("name", [](const Function &self) { return self.loaded->description.name; })
        .def_prop_ro("inputs", [](const Function &self) { return names_of(self.loaded->inputs()); })
        .def_prop_ro("outputs",
                     [](const Function &self) { return names_of(self.loaded->outputs()); })
        .def_prop_ro("device", device_of)
        .def_prop_ro(
            "kernel",
            [](const Function &self) { return Kernel{self.loaded->description.prototype}; },
            "For `Controller.launch`, with its arguments in the order of their positions.")
        .def(
            "__call__",
            [](const Function &self, const nb::args &values, const nb::kwargs &named) {
                return Call::run(std::make_shared<Call>(self.loaded, values, named));
            },
            "Takes the inputs in order or by name, and returns the output, or a tuple of them.")
        .def(
            "profile",
            [](const Function &self, const nb::args &values, const nb::kwargs &named) {
                return Call(self.loaded, values, named).profile();
            },
            "Makes a call step by step, and returns its result and its CallTimes.")
        .def("__repr__", [](const Function &self) {
            return nb::str("<ctrl.Function {} on {}>")
                .format(signature_of(*self.loaded).c_str(), device_of(self).name);
        });
    module.def("load", load, "path"_a, "device"_a = "auto",
               "Reads a JSON description, and compiles or loads its kernel for the device.");
}

} // namespace binding
