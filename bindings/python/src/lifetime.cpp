#include "lifetime.hpp"

#include <pthread.h>

#include <atomic>
#include <csignal>
#include <deque>
#include <mutex>
#include <utility>
#include <vector>

namespace binding {
namespace {

constexpr std::size_t max_leftover_bytes = std::size_t{256} << 20;

// The GIL guards what is not atomic or under the mutex. It is never destroyed: work may still be
// in flight on the leftovers when the interpreter has gone.
struct Lifetimes {
    std::deque<std::shared_ptr<Resource>> leftovers;
    std::size_t leftover_bytes = 0;
    bool exiting = false;

    std::atomic<std::size_t> tasks{0};
    std::atomic<bool> abandoned{false}, any_remains{false};
    std::mutex mutex;
    std::vector<std::shared_ptr<void>> remains; // under `mutex`

    static Lifetimes &get() {
        static Lifetimes &lifetimes = *std::make_unique<Lifetimes>().release();
        return lifetimes;
    }

    void keep(std::shared_ptr<Resource> resource) {
        leftover_bytes += resource->bytes();
        leftovers.push_back(std::move(resource));
    }

    // One that is not ready goes to the back, so that it holds up no other.
    bool finish_first(double seconds) {
        std::shared_ptr<Resource> first = std::move(leftovers.front());
        leftovers.pop_front();
        leftover_bytes -= first->bytes();
        const bool ready = first->await(seconds);
        if (ready)
            first->finish();
        else
            keep(std::move(first));
        return ready;
    }
};

thread_local bool inside_task = false;
// A lane keeps its Python thread state from task to task.
thread_local PyThreadState *lane_state = nullptr;

// A finaliser cannot raise, so Ctrl-C is delivered again after it.
void wait_in_finaliser(Resource &resource) {
    try {
        wait_until([&](double seconds) { return resource.await(seconds); });
    } catch (nb::python_error &error) {
        if (error.matches(PyExc_KeyboardInterrupt))
            PyErr_SetInterrupt();
        else
            error.discard_as_unraisable("a finaliser of ctrl");
    }
}

void end_by_interrupt() {
    std::signal(SIGINT, SIG_DFL);
    std::raise(SIGINT);
}

// Host tasks need the interpreter, so they run before it ends; libctrl waits for the rest later.
// After Ctrl-C nothing is waited for, and the process ends by that signal, as Python's own do.
void finish_tasks(nb::handle finish_others, bool interrupted) {
    Lifetimes &all = Lifetimes::get();
    all.exiting = true;
    if (interrupted) {
        all.abandoned = true;
        return;
    }
    try {
        wait_until([&](double) {
            unlocked([] { return usleep(1000); });
            return all.tasks == 0;
        });
        invoke(finish_others);
    } catch (const nb::python_error &) {
        all.abandoned = true;
        Py_AtExit(end_by_interrupt);
        throw;
    }
}

} // namespace

void let_go(std::shared_ptr<Resource> resource) noexcept {
    Lifetimes &all = Lifetimes::get();
    if (inside_task || all.exiting || all.tasks > 0)
        return all.keep(std::move(resource));
    const nb::error_scope pending_error;
    if (resource->observable() && std::uncaught_exceptions() == 0)
        wait_in_finaliser(*resource);
    if (resource->await(0))
        resource->finish();
    else
        all.keep(std::move(resource));
}

void collect() {
    Lifetimes &all = Lifetimes::get();
    if (inside_task)
        return;
    if (all.any_remains.exchange(false)) {
        std::vector<std::shared_ptr<void>> remains;
        const std::lock_guard lock(all.mutex);
        remains.swap(all.remains);
    }
    while (!all.leftovers.empty() && all.finish_first(0)) {
    }
}

void limit_leftovers() {
    Lifetimes &all = Lifetimes::get();
    const auto few = [&] {
        return inside_task || all.leftovers.size() < 2 || all.leftover_bytes <= max_leftover_bytes;
    };
    wait_until([&](double seconds) {
        while (!few() && all.finish_first(seconds)) {
        }
        return few();
    });
}

void task_issued() {
    Lifetimes &all = Lifetimes::get();
    if (all.exiting)
        raise_error(PyExc_RuntimeError, "no host task can start while the interpreter is ending");
    all.tasks++;
}

void task_ended(std::shared_ptr<void> remains) {
    Lifetimes &all = Lifetimes::get();
    if (remains) {
        const std::lock_guard lock(all.mutex);
        all.remains.push_back(std::move(remains));
        all.any_remains = true;
    }
    all.tasks--;
}

InsideTask::InsideTask() {
    or_sleep([] { lane_state ? PyEval_RestoreThread(lane_state) : void(PyGILState_Ensure()); });
    inside_task = true;
}

InsideTask::~InsideTask() {
    inside_task = false;
    lane_state = PyEval_SaveThread();
}

bool InsideTask::allowed() {
    return !Lifetimes::get().abandoned;
}

bool InsideTask::here() {
    return inside_task;
}

void bind_lifetime(nb::module_ &module) {
    Lifetimes::get();
    // The parent's tasks never end in the child, and one of them may hold the mutex.
    pthread_atfork(nullptr, nullptr, [] {
        Lifetimes &all = Lifetimes::get();
        all.tasks = 0;
        all.any_remains = false;
        std::construct_at(&all.mutex);
    });
    module.def("finish_tasks", finish_tasks);
}

} // namespace binding
