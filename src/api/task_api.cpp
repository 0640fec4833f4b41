// The functions that issue tasks, and those that a running task calls.
#include "api/boundary.hpp"
#include "extension/dispatch.hpp"
#include "host/task_scope.hpp"
#include "pieces/reach.hpp"
#include "runtime/tasks.hpp"

#include <ctrl/access.h>
#include <ctrl/fpga.h>
#include <ctrl/host_task.h>
#include <ctrl/kernel.h>
#include <ctrl/library.h>

#include <unistd.h>

#include <cstdarg>
#include <cstdio>

using namespace ctrl;

namespace {

// Of the Ctrl_LaunchTogether that this thread is in.
thread_local std::optional<JointLaunch> gathered;

// Runs use(resources) for a task. An error fails the task, and the result is null.
template <class Use>
void *with_lane(const char *call, Use &&use) {
    TaskScope *scope = TaskScope::current();
    try {
        if (!scope)
            raise(CTRL_ERROR_INVALID, "only a running library kernel may call it");
        if (scope->lane())
            return use(*scope->lane());
        // Static destructors run on the main thread after its own objects have ended.
        Runtime &runtime = Runtime::get();
        thread_local const bool is_main = gettid() == getpid();
        if (is_main)
            return use(runtime.main_thread_resources);
        thread_local LaneResources of_thread(runtime.registry.cpu().driver(), nullptr);
        return use(of_thread);
    } catch (...) {
        const Error error = error_of_call({}, call, nullptr);
        if (scope)
            scope->fail(error);
        else
            report(error);
        return nullptr;
    }
}

} // namespace

CtrlStatus ctrl_launch(CtrlSite site, PCtrl ctrl, const CtrlPrototype *prototype,
                       const Ctrl_Thread *threads, const void *arguments) {
    if (extension::layered(ctrl)) [[unlikely]]
        return extension::in_layer(
            site, "Ctrl_Launch",
            [=] { ctrl->layer->launch(site, *prototype, *threads, arguments); }, prototype->name);
    return guarded(
        site, "Ctrl_Launch",
        [&](Runtime &runtime) {
            if (!ctrl && gathered)
                gathered->add(*prototype, *threads, arguments);
            else
                issue_launch(runtime, checked(ctrl), site, *prototype, *threads, arguments);
        },
        prototype->name);
}

CtrlStatus ctrl_launch_block(CtrlSite site, PCtrl ctrl, const CtrlPrototype *prototype,
                             const Ctrl_Thread *threads, CtrlIndex begin, CtrlIndex end,
                             const void *arguments, const CtrlPlacement *placements) {
    return guarded(
        site, "Ctrl_Launch",
        [&](Runtime &runtime) {
            issue_block(
                runtime, checked(ctrl), site,
                {*prototype, *threads, static_cast<const std::byte *>(arguments), placements},
                {begin, end});
        },
        prototype->name);
}

HitShape ctrl_reach(const CtrlPrototype *prototype, int parameter, const CtrlView *view,
                    const Ctrl_Thread *threads, CtrlIndex begin, CtrlIndex end, bool written) {
    const Box box = Reach(*prototype, prototype->parameters[parameter], *view, *threads)
                        .of({begin, end}, written);
    HitShape shape{view->rank, {}};
    for (int d = 0; d < max_rank; d++)
        shape.range[d] = ctrl_range(box.range[d].first, box.range[d].last(), 1);
    return shape;
}

void ctrl_together_begin() {
    gathered.emplace();
}

CtrlStatus ctrl_together_end(CtrlSite site, PCtrl ctrl) {
    const std::optional<JointLaunch> launch = std::exchange(gathered, {});
    return guarded(site, "Ctrl_LaunchTogether", [&](Runtime &runtime) {
        if (!launch)
            raise(CTRL_ERROR_INVALID, "its arguments may not call it too");
        issue_together(runtime, checked(ctrl), site, *launch);
    });
}

CtrlStatus ctrl_stop(CtrlSite site, PCtrl ctrl) {
    return guarded(site, "Ctrl_Stop", [&](Runtime &runtime) {
        wait_for_launches(runtime, checked(ctrl), site, &Request::endless);
    });
}

CtrlStatus ctrl_pin_variant(CtrlSite site, PCtrl ctrl, const char *kernel, const char *variant) {
    const auto uses_kernel = [&](const Request &request) {
        return request.kernel() && !request.endless() &&
               std::strstr(request.prototype->name, kernel);
    };
    return guarded(
        site, "Ctrl_PinVariant",
        [&](Runtime &runtime) {
            wait_for_launches(runtime, checked(ctrl), site, uses_kernel);
            ctrl->for_each_device([&](const Device &device) {
                device.driver().pin_variant(kernel, variant ? variant : "");
            });
        },
        kernel);
}

CtrlStatus ctrl_host_task(CtrlSite site, PCtrl ctrl, int lane, const CtrlPrototype *prototype,
                          const void *arguments) {
    if (extension::layered(ctrl)) [[unlikely]]
        return extension::in_layer(
            site, "Ctrl_HostTask",
            [=] { ctrl->layer->host_task(site, lane, *prototype, arguments); }, prototype->name);
    return guarded(
        site, "Ctrl_HostTask",
        [&](Runtime &runtime) {
            issue_host_task(runtime, checked(ctrl), site, lane, *prototype, arguments);
        },
        prototype->name);
}

void ctrl_fail(CtrlSite site, const char *format, ...) {
    std::array<char, 4096> text{};
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(text.data(), text.size(), format, arguments);
    va_end(arguments);

    const Error error(CTRL_ERROR_TASK, site.file
                                           ? fmt::format("{}: {}", to_string(site), text.data())
                                           : text.data());
    if (TaskScope *scope = TaskScope::current())
        scope->fail(error);
    else
        report(error);
}

void *Ctrl_Stream() {
    return with_lane("Ctrl_Stream", [](LaneResources &lane) { return lane.stream(); });
}

void *Ctrl_LaneHandle(void *(*create)(), void (*destroy)(void *)) {
    return with_lane("Ctrl_LaneHandle",
                     [&](LaneResources &lane) { return lane.handle(create, destroy); });
}

void *Ctrl_Workspace(size_t bytes) {
    return with_lane("Ctrl_Workspace", [&](LaneResources &lane) { return lane.workspace(bytes); });
}
