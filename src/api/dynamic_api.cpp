// The functions of <ctrl/dynamic.h> and <ctrl/array.h> that can fail.
#include "api/boundary.hpp"
#include "dynamic/array.hpp"
#include "dynamic/closure.hpp"
#include "dynamic/definition.hpp"
#include "dynamic/source_kernel.hpp"
#include "runtime/hand_over.hpp"
#include "runtime/tasks.hpp"

#include <ctrl/kernel.h>

using namespace ctrl;
using namespace ctrl::dynamic;

namespace {

template <class Define>
const CtrlPrototype *define(CtrlSite site, const char *signature, Define &&body) {
    try {
        return &body(required(signature, "the signature"));
    } catch (...) {
        const std::string_view text = signature ? signature : "";
        const std::string name(text.substr(0, std::min<std::size_t>(text.find('('), 80)));
        report(error_of_call(site, "the definition", signature ? name.c_str() : nullptr));
        return nullptr;
    }
}

// After an error it is true, since the call that it stands for would return that error at once.
template <class Await>
bool await(CtrlSite site, PCtrl ctrl, double seconds, Await &&body) {
    constexpr double longest = 1e6;
    const std::chrono::duration<double> limit(seconds > 0 ? std::min(seconds, longest) : 0);
    bool ready = true;
    guarded(site, "ctrl_await", [&](Runtime &runtime) {
        Call call(runtime, ctrl ? checked(ctrl) : runtime.own, site);
        ready = body(call, std::chrono::duration_cast<Duration>(limit));
    });
    return ready;
}

} // namespace

CtrlStatus ctrl_convert(CtrlSite site, const char *what, const CtrlArray *to,
                        const CtrlArray *from) {
    try {
        convert(*to, *from);
        return CTRL_OK;
    } catch (...) {
        return report(error_of_call(site, what ? what : "an array", nullptr));
    }
}

const CtrlPrototype *ctrl_define(CtrlSite site, const char *signature, const CtrlText *declarations,
                                 const CtrlKernelBody *bodies, int body_count) {
    return define(site, signature, [&](const char *text) -> const CtrlPrototype & {
        return define_from_text(text, declarations, listed(bodies, body_count));
    });
}

const CtrlPrototype *ctrl_define_generic(CtrlSite site, const char *signature,
                                         const char *declarations, const char *body) {
    const CtrlText text{declarations, {}};
    const CtrlKernelBody generic{CTRL_KIND_GENERIC, {body, {}}};
    return ctrl_define(site, signature, &text, &generic, 1);
}

const CtrlPrototype *ctrl_define_native(CtrlSite site, const char *signature,
                                        const char *const *files, int file_count) {
    return define(site, signature, [&](const char *text) -> const CtrlPrototype & {
        return define_native(text, listed(files, file_count));
    });
}

CtrlStatus ctrl_prepare(CtrlSite site, PCtrl ctrl, const CtrlPrototype *prototype) {
    return guarded(
        site, "ctrl_prepare",
        [&](Runtime &) {
            const CtrlPrototype &kernel = *required(prototype, "the kernel");
            if (Group *group = checked(ctrl).group)
                group->kernel_for(kernel);
            else
                ctrl->device.routine_for(kernel);
        },
        prototype ? prototype->name : nullptr);
}

CtrlStatus ctrl_launch_with(CtrlSite site, PCtrl ctrl, const CtrlPrototype *prototype,
                            const Ctrl_Thread *threads, const CtrlArgument *arguments, int count) {
    boost::container::small_vector<CtrlTile, 8> block;
    Ctrl_Thread space;
    const CtrlStatus status = guarded(
        site, "Ctrl_Launch",
        [&](Runtime &) {
            const Definition &definition = Definition::of(*required(prototype, "the kernel"));
            block.resize(definition.arguments_size / sizeof(CtrlTile) + 1);
            space = definition.bind(listed(arguments, count), threads,
                                    reinterpret_cast<std::byte *>(block.data()));
        },
        prototype ? prototype->name : nullptr);
    return status == CTRL_OK ? ctrl_launch(site, ctrl, prototype, &space, block.data()) : status;
}

CtrlStatus ctrl_host_closure(CtrlSite site, PCtrl ctrl, int lane, const CtrlClosure *closure,
                             const CtrlTile *tiles, const CtrlRole *roles, int count) {
    const auto held = std::make_shared<Closure>(closure ? *closure : CtrlClosure{});
    const CtrlStatus status = guarded(
        site, "Ctrl_HostTask",
        [&](Runtime &runtime) {
            held->issue(listed(tiles, count), listed(roles, count),
                        [&](const CtrlPrototype &prototype, const void *arguments) {
                            issue_host_task(runtime, checked(ctrl), site, lane, prototype,
                                            arguments);
                        });
        },
        closure ? closure->name : nullptr);
    // It was refused, or under the sync policy has ended.
    if (status != CTRL_OK)
        held->release();
    return status;
}

CtrlStatus ctrl_try_take(CtrlSite site, CtrlTile tile, bool read_only) {
    return guarded(site, "an element", [&](Runtime &) { take(site, tile, !read_only); });
}

bool ctrl_await_tiles(CtrlSite site, PCtrl ctrl, const CtrlTile *tiles, int count, bool write,
                      double seconds) {
    return await(site, ctrl, seconds, [&](Call &call, Duration limit) {
        return await_tiles(call, listed(tiles, count), write, limit);
    });
}

bool ctrl_await_sync(CtrlSite site, PCtrl ctrl, double seconds) {
    return await(site, ctrl, seconds, await_controller);
}
