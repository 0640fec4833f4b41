#include "runtime/host_work.hpp"

#include "host/host_copy.hpp"
#include "runtime/runtime.hpp"
#include "support/cache_control.hpp"

namespace ctrl {
namespace {

void run_request(Request &request) {
    Runtime &runtime = Runtime::get();
    switch (request.kind) {
    case Request::Kind::task:
        if (!request.routine->kernel) {
            if (request.routine->implementation.kind == CTRL_KIND_CPULIB)
                runtime.workers.unbind_caller();
            request.call(nullptr);
        } else if (request.idle) {
            if (request.early_error)
                std::rethrow_exception(request.early_error);
        } else if (checker::on()) {
            checker::launch(runtime, request);
        } else if (!runtime.cache_blocker.run_with_followers(request)) {
            runtime.registry.cpu().direct_lane().launch(*request.routine->kernel, request.launch());
        }
        break;
    case Request::Kind::zero:
        for (RectCursor rects = request.rects(); const auto rect = rects.next();)
            zero_rect(runtime.workers, request.target->address, *rect);
        break;
    case Request::Kind::join:
        break;
    case Request::Kind::release:
        request.doomed.reset();
        break;
    case Request::Kind::copy:
        for (RectCursor rects = request.rects(); const auto rect = rects.next();)
            copy_rect(runtime.workers, request.target->address, request.source->address, *rect);
        break;
    }
}

} // namespace

void run_on_host(Request &request) {
    const trace::Run run(request);
    const WorkerPool::Running running(&request);
    if (const Node *next = request.a_successor())
        prefetch(next, Request::executed_bytes);
    try {
        if (request.meet_poison())
            return;
        const auto start = request.pace ? Clock::now() : Clock::time_point();
        run_request(request);
        if (request.pace)
            request.took(Clock::now() - start);
    } catch (...) {
        request.fail();
    }
}

} // namespace ctrl
