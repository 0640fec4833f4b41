#include "controller.hpp"

#include <ctrl/priority.h>

#include <atomic>
#include <utility>
#include <vector>

namespace binding {
namespace {

using namespace nb::literals;

Controller open_controller(const char *device, const char *policy) {
    const std::string chosen = policy;
    if (chosen != "async" && chosen != "sync")
        raise_error(PyExc_ValueError, "the policy is '" + chosen + "': give 'async' or 'sync'");
    collect();
    const CtrlSite site = caller_site();
    PCtrl handle = checked([&] {
        // So a failure that no call has raised by the end of the process makes its status 1.
        Ctrl_SetThreadErrorMode(CTRL_ERRORS_RETURN);
        return ctrl_open(site, device, CTRL_POLICY_ASYNC);
    });
    return {let_go_when_unused(std::make_shared<Queue>(handle, chosen == "sync"))};
}

void set_priority(const Controller &controller, int priority) {
    PCtrl ctrl = controller.queue->open_handle();
    checked([&] { return ctrl_set_priority({}, ctrl, priority); });
}

nb::list list_devices(bool unavailable) {
    std::vector<CtrlDeviceInfo> all(unlocked([] { return Ctrl_ListDevices(nullptr, 0); }));
    if (unlocked([&] { return Ctrl_ListDevices(all.data(), int(all.size())); }) == 0)
        raise_last_error();
    nb::list devices;
    for (const CtrlDeviceInfo &device : all)
        if (unavailable || !device.problem)
            devices.append(nb::cast(device, nb::rv_policy::copy));
    return devices;
}

void bind_device(nb::module_ &module) {
    using Info = CtrlDeviceInfo;
    nb::class_<Info>(module, "Device", "A device, or a backend that has none and its `problem`.")
        .def_ro("name", &Info::name, "What `open` and `load` take.")
        .def_ro("model", &Info::model)
        .def_ro("problem", &Info::problem)
        .def_ro("memory", &Info::memory, "In bytes.")
        .def_ro("units", &Info::units, "Cores or multiprocessors.")
        .def_ro("emulator", &Info::emulator)
        .def_ro("shares_host_memory", &Info::shares_host_memory)
        .def("__repr__", [](const Info &info) {
            return nb::str("<ctrl.Device {}: {}>")
                .format(info.name, info.problem ? info.problem : info.model);
        });
    module.def("devices", list_devices, nb::kw_only(), "unavailable"_a = false,
               "The devices. With `unavailable`, also the backends that have none.");

    nb::class_<CtrlTraffic>(module, "Traffic", "The bytes that have been copied for a device.")
        .def_ro("uploaded", &CtrlTraffic::uploaded)
        .def_ro("downloaded", &CtrlTraffic::downloaded)
        .def_ro("from_peers", &CtrlTraffic::from_peers);
}

} // namespace

Queue::Queue(PCtrl handle, bool synchronous)
    : device(unlocked([&] { return ctrl_device({}, handle); })), handle_(handle),
      synchronous_(synchronous) {}

PCtrl Queue::open_handle() const {
    if (!handle_)
        raise_error(PyExc_ValueError, "the controller is closed");
    return handle_;
}

void Queue::issued(CtrlSite site) {
    if (synchronous_)
        sync(site);
}

void Queue::sync(CtrlSite site) {
    wait_until([&](double seconds) { return await(seconds); });
    checked([&, ctrl = open_handle()] { return ctrl_sync(site, ctrl); });
    collect();
}

// Inside a task libctrl refuses, and the controller must then stay open.
void Queue::close(CtrlSite site) {
    wait_until([&](double seconds) { return await(seconds); });
    if (PCtrl ctrl = std::exchange(handle_, nullptr)) {
        const CtrlStatus status = unlocked([&] { return ctrl_destroy(site, ctrl); });
        if (status != CTRL_OK && InsideTask::here())
            handle_ = ctrl;
        if (status != CTRL_OK)
            raise_last_error();
    }
    collect();
}

bool Queue::await(double seconds) {
    return !handle_ || unlocked([&, ctrl = handle_] { return ctrl_await_sync({}, ctrl, seconds); });
}

void Queue::finish() {
    PCtrl ctrl = std::exchange(handle_, nullptr);
    try {
        if (ctrl && getpid() == process_)
            checked([&] { return ctrl_destroy({}, ctrl); });
    } catch (nb::python_error &error) {
        error.discard_as_unraisable("a ctrl.Controller that was dropped without a sync");
    }
}

PCtrl spare_controller() {
    // Threads that race here each open one, which is harmless.
    static std::atomic<PCtrl> spare;
    if (!spare)
        spare = checked([] { return ctrl_open({}, "cpu", CTRL_POLICY_ASYNC); });
    return spare;
}

nb::class_<Controller> bind_controller(nb::module_ &module) {
    bind_device(module);
    nb::class_<Controller> type(module, "Controller", "A queue of requests for one device.");
    type.def_prop_ro("device", [](const Controller &self) { return self.queue->device; })
        .def_prop_ro("traffic",
                     [](const Controller &self) {
                         PCtrl ctrl = self.queue->open_handle();
                         return unlocked([&] { return ctrl_traffic({}, ctrl); });
                     })
        .def("set_priority", set_priority, "priority"_a,
             "For later requests. Higher is more urgent, and the default is 0.")
        .def(
            "sync", [](const Controller &self) { self.queue->sync(caller_site()); },
            "Waits for every request, and writes back the wrapped arrays that they used.")
        .def(
            "close", [](const Controller &self) { self.queue->close(caller_site()); },
            "Syncs, and ends the controller. Tiles outlive it.")
        .def("__enter__", [](nb::handle self) { return nb::borrow(self); })
        .def("__exit__",
             [](const Controller &self, const nb::args &error) {
                 if (error.size() == 0 || !error[0].is(nb::handle(PyExc_KeyboardInterrupt)))
                     self.queue->close(caller_site());
             })
        .def("__repr__", [](const Controller &self) {
            return nb::str("<ctrl.Controller of {}{}>")
                .format(self.queue->device.name, self.queue->handle() ? "" : ", closed");
        });
    module.def(
        "open", open_controller, "device"_a = "auto", "policy"_a = "async",
        "Opens 'cpu', 'cuda:0' and so on. With the policy 'sync', a sync follows each request.");
    return type;
}

} // namespace binding
