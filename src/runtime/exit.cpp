#include "runtime/exit.hpp"

#include "runtime/call.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace ctrl {
namespace {

// Wraps are not written back, since their memory may have ended with main.
void wait_for_all(Runtime &runtime) {
    Call call(runtime, runtime.own, CTRL_HERE);
    runtime.found.restart(nullptr);
    runtime.own.queue.find_last(runtime.found);
    for (Controller &controller : runtime.controllers)
        controller.queue.find_last(runtime.found);
    call.wait_for_found();
}

void finish() {
    if (!Runtime::usable_here())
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
    std::atexit(finish);
    // The main thread's own objects end before any static object, so queued tasks can still use
    // those. Failures wait for `finish`: a static destructor may yet sync and handle them.
    struct Early {
        ~Early() {
            if (Runtime::usable_here())
                wait_for_all(Runtime::get());
        }
    };
    if (gettid() == getpid()) [[maybe_unused]]
        thread_local const Early early;
}

} // namespace ctrl
