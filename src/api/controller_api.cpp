// The functions of <ctrl/controller.h>.
#include "api/boundary.hpp"
#include "extension/dispatch.hpp"
#include "runtime/hand_over.hpp"

using namespace ctrl;

PCtrl ctrl_open(CtrlSite site, const char *spec, CtrlPolicy policy) {
    PCtrl opened = nullptr;
    guarded(site, "Ctrl_Open", [&](Runtime &runtime) {
        if (!spec)
            raise(CTRL_ERROR_INVALID, "the device's name is NULL: give \"auto\" for the fastest");
        opened = &runtime.open(runtime.registry.open(spec), policy);
    });
    return opened;
}

PCtrl ctrl_create(CtrlSite site, CtrlDeviceType type, CtrlPolicy policy, int device,
                  const void *extra) {
    PCtrl opened = nullptr;
    guarded(site, "Ctrl_Create", [&](Runtime &runtime) {
        constexpr std::array backends{"cpu", "cuda", "opencl", "fpga"};
        if (static_cast<std::size_t>(type) >= backends.size())
            raise(CTRL_ERROR_INVALID, "{} is not a CTRL_TYPE_", static_cast<int>(type));
        std::optional<int> platform;
        if (extra && (type == CTRL_TYPE_OPENCL_GPU || type == CTRL_TYPE_FPGA))
            platform = *static_cast<const int *>(extra);
        opened = &runtime.open(runtime.registry.open(backends[type], device, platform), policy);
    });
    return opened;
}

CtrlStatus ctrl_sync(CtrlSite site, PCtrl ctrl) {
    if (extension::layered(ctrl))
        return extension::in_layer(site, "Ctrl_GlobalSync", [=] { ctrl->layer->sync(site); });
    return guarded(site, "Ctrl_GlobalSync", [&](Runtime &runtime) {
        Call call(runtime, checked(ctrl), site);
        synchronise(call);
    });
}

CtrlStatus ctrl_destroy(CtrlSite site, PCtrl ctrl) {
    if (extension::layered(ctrl))
        return extension::in_layer(site, "Ctrl_Destroy", [=] { ctrl->layer->destroy(site); });
    return guarded(site, "Ctrl_Destroy", [&](Runtime &runtime) {
        Call call(runtime, checked(ctrl), site);
        try {
            synchronise(call);
        } catch (const Error &) {
            runtime.close(*ctrl);
            throw;
        }
        runtime.close(*ctrl);
    });
}

int Ctrl_ListDevices(CtrlDeviceInfo *devices, int capacity) {
    int count = 0;
    guarded({}, "Ctrl_ListDevices", [&](Runtime &runtime) {
        const std::vector<CtrlDeviceInfo> all = runtime.registry.list();
        count = static_cast<int>(all.size());
        std::copy_n(all.begin(), devices ? std::clamp(capacity, 0, count) : 0, devices);
    });
    return count;
}

CtrlDeviceInfo ctrl_device(CtrlSite site, PCtrl ctrl) {
    CtrlDeviceInfo info{};
    guarded(site, "Ctrl_Device", [&](Runtime &) {
        const Device &device = checked(ctrl).device;
        const Group *group = ctrl->group;
        info = group ? Registry::describe(group->name, group->info)
                     : Registry::describe(device.name, device.info);
        if (!group && device.capacity() < SIZE_MAX)
            info.memory = device.capacity();
    });
    return info;
}

CtrlTraffic ctrl_traffic(CtrlSite site, PCtrl ctrl) {
    CtrlTraffic traffic{};
    guarded(site, "Ctrl_Traffic", [&](Runtime &runtime) {
        const std::lock_guard lock(runtime.issue_lock);
        checked(ctrl).for_each_device([&](const Device &device) {
            traffic.uploaded += device.traffic.uploaded;
            traffic.downloaded += device.traffic.downloaded;
            traffic.from_peers += device.traffic.from_peers;
        });
    });
    return traffic;
}

const char *Ctrl_Version() {
    return CTRL_VERSION;
}
