#include "check/hooks.hpp"

#include "check/checked_kernel.hpp"
#include "dynamic/interned.hpp"
#include "runtime/cut_launch.hpp"
#include "runtime/tasks.hpp"

namespace ctrl::checker {
namespace {

// What the workers run in place of a device's routine, or null.
const Routine *stand_in_for(Runtime &runtime, const CtrlPrototype &prototype, const Routine &real) {
    const auto make = [&] {
        auto made = std::make_unique<std::optional<Routine>>();
        if (auto kernel = CheckedKernel::make(prototype, real, runtime.workers))
            made->emplace(real.implementation, &runtime.registry.cpu(), std::move(kernel));
        return made;
    };
    const auto &known = dynamic::interned<std::optional<Routine>>(
        fmt::format("{}", static_cast<const void *>(&real)), make);
    return known ? &*known : nullptr;
}

// The device compiles its own implementation all the same, so its errors stay as they are.
const Routine *routine_of(Device &device, const LaunchCall &launch, const Block &block) {
    if (device.lost())
        return nullptr;
    try {
        const Routine &best = device.routine_for(launch.prototype);
        return launch.placements ? share_of(device, best, launch, block).routine : &best;
    } catch (const Error &error) {
        if (error.status() != CTRL_ERROR_NO_KERNEL)
            throw;
        return nullptr;
    }
}

} // namespace

bool start() {
    const char *given = std::getenv("CTRL_CHECK");
    const std::string_view setting = given ? given : "";
    if (!setting.empty() && setting != "0" && setting != "1")
        raise(CTRL_ERROR_INVALID, "CTRL_CHECK is '{}': set it to 1 or 0", setting);
    enabled = setting == "1";
    return enabled;
}

bool issue(Runtime &runtime, Controller &controller, CtrlSite site, const LaunchCall &launch,
           const Block &block) {
    const Routine *chosen = nullptr;
    controller.for_each_device([&](Device &device) {
        const Routine *real = routine_of(device, launch, block);
        if (!real || chosen)
            return;
        const Routine *routine = stand_in_for(runtime, launch.prototype, *real);
        if (routine && Cutting{axes_of(*routine->kernel->block_step(launch.threads))}.allows(
                           block, launch.threads))
            chosen = routine;
    });
    if (!chosen)
        return false;

    Device &cpu = runtime.registry.cpu();
    Call call(runtime, controller, site);
    admit(call);
    if (launch.placements)
        issue_share(call, launch, share_of(cpu, *chosen, launch, block));
    else
        launch_whole(call, launch, cpu, *chosen, nullptr);
    return true;
}

void launch(Runtime &runtime, const Request &request) {
    backend::Kernel &kernel = *request.routine->kernel;
    if (auto *checked = dynamic_cast<CheckedKernel *>(&kernel))
        checked->run(request);
    else
        runtime.registry.cpu().direct_lane().launch(kernel, request.launch());
}

void call(const Request &request, const CtrlBlock &block) {
    Audit audit(request);
    const Actor actor(audit);
    request.routine->implementation.run(request.launch().arguments, &block);
    audit.check_inputs();
}

} // namespace ctrl::checker
