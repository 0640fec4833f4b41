// An interpreter's controllers and kernels. Like prototypes they last as long as the process, so a
// collector never has to wait for a device, and the same text or file gives the same kernel again.
#pragma once

#include <ctrl/interpreter/described_kernel.hpp>
#include <ctrl/interpreter/source_kernel.hpp>

#include <map>

namespace ctrl::interpreter {

inline std::vector<CtrlDeviceInfo> devices() {
    std::vector<CtrlDeviceInfo> all(Ctrl_ListDevices(nullptr, 0));
    Ctrl_ListDevices(all.data(), static_cast<int>(all.size()));
    return all;
}

inline std::string device_of(PCtrl ctrl) {
    const char *name = ctrl_device(nowhere, ctrl).name;
    return check(name);
}

class Session {
  public:
    struct Body {
        std::string kind, text;
    };

    Kernel &define(const std::string &signature, const std::string &declarations,
                   const std::vector<Body> &bodies, const std::string &device) {
        std::vector<CtrlKernelBody> listed;
        for (const auto &[kind, text] : bodies) {
            const int found = ctrl_kind_named(kind.c_str());
            if (found < 0)
                throw Error("body: '" + kind + "' is not GENERIC, GPU, CPU, CUDA or OPENCLGPU");
            listed.push_back({static_cast<CtrlKind>(found), {text.c_str(), nowhere}});
        }
        const CtrlText shared{declarations.c_str(), nowhere};
        const CtrlPrototype *prototype = check(ctrl_define(
            nowhere, signature.c_str(), &shared, listed.data(), static_cast<int>(listed.size())));
        PCtrl ctrl = controller(device);
        return defined_.try_emplace({prototype, ctrl}, *prototype, ctrl).first->second;
    }

    Kernel &load(const std::string &path, const std::string &device) {
        const CtrlDescription *description = check(ctrl_description_read(nowhere, path.c_str()));
        // Otherwise each kernel that was ever loaded would hold the memory of its last call.
        for (auto &[key, kernel] : loaded_)
            kernel.trim();
        CtrlFunction *function = check(ctrl_function_open(nowhere, description, device.c_str()));
        const auto [found, added] = loaded_.try_emplace(
            {description, device_of(ctrl_function_controller(function))}, *description, function);
        if (!added)
            ctrl_function_close(function);
        return found->second;
    }

    // The controller through which tiles are read and written.
    PCtrl host() { return controller("cpu"); }

    // Waits for everything, and throws a failure that no result has reported.
    void sync(Language &language) {
        const auto finish = [&](PCtrl ctrl) {
            language.wait([&](double seconds) { return ctrl_await_sync(nowhere, ctrl, seconds); });
            reap(language);
            check(ctrl_sync(nowhere, ctrl));
        };
        for (const auto &[name, ctrl] : controllers_)
            finish(ctrl);
        for (const auto &[key, kernel] : loaded_)
            finish(kernel.controller());
    }

    // For the start of each call.
    void reap(Language &language) {
        for (auto &[key, kernel] : loaded_)
            kernel.reap(language);
    }

  private:
    // One for each device, however it is spelled.
    PCtrl controller(const std::string &device) {
        if (const auto found = controllers_.find(device); found != controllers_.end())
            return found->second;
        PCtrl opened = check(ctrl_open(nowhere, device.c_str(), CTRL_POLICY_ASYNC));
        const auto [found, added] = controllers_.try_emplace(device_of(opened), opened);
        if (!added)
            ctrl_destroy(nowhere, opened);
        return found->second;
    }

    std::map<std::string, PCtrl> controllers_;
    std::map<std::pair<const CtrlPrototype *, PCtrl>, SourceKernel> defined_;
    std::map<std::pair<const CtrlDescription *, std::string>, DescribedKernel> loaded_;
};

} // namespace ctrl::interpreter
