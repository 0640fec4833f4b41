#include "runtime/exit.hpp"

#include "extension/hooks.hpp"
#include "runtime/call.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace ctrl {
namespace {

// A layer's requests may wait for other processes, which may be waiting for one that has failed.
// So they get only this long before the exit status is known, and no more if that is a failure.
constexpr Duration layer_patience = std::chrono::seconds(1);

// Wraps are not written back, since their memory may have ended with main.
void wait_for_all(Runtime &runtime, bool briefly = false) {
    Call call(runtime, runtime.own, CTRL_HERE);
    runtime.found.restart(nullptr);
    runtime.own.queue.find_last(runtime.found);
    for (Controller &controller : runtime.controllers)
        controller.queue.find_last(runtime.found);
    if (briefly)
        call.wait_for_found(layer_patience);
    else
        call.wait_for_found();
}

void finish(int status, void *) {
    if (!Runtime::usable_here() || (status != 0 && extension::hooks()))
        return;
    Runtime &runtime = Runtime::get();
    try {
        wait_for_all(runtime);
        const std::lock_guard lock(runtime.issue_lock);
        runtime.exiting = true;
        for (Controller &controller : runtime.controllers) {
            controller.synchronous = true;
            try {
                controller.queue.failures.surface_all(runtime.requests.serial());
            } catch (const Error &error) {
                if (!controller.hosted)
                    throw;
                std::fprintf(stderr, "libctrl: warning: at exit: %s\n", error.what());
            }
        }
    } catch (...) {
        fatal(current_error("at exit", CTRL_ERROR_TASK).what());
    }
}

} // namespace

void finish_at_exit() {
    on_exit(finish, nullptr);
    // The main thread's own objects end before any static object, so queued tasks can still use
    // those. Failures wait for `finish`: a static destructor may yet sync and handle them.
    struct Early {
        ~Early() {
            if (Runtime::usable_here())
                wait_for_all(Runtime::get(), extension::hooks() != nullptr);
        }
    };
    if (gettid() == getpid()) [[maybe_unused]]
        thread_local const Early early;
}

} // namespace ctrl
