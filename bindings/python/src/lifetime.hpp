// What becomes of things that Python drops while libctrl still works on them, and how the
// interpreter ends. Every function needs the GIL, unless it says otherwise.
#pragma once

#include "interpreter.hpp"

#include <memory>

namespace binding {

// Something of libctrl's that can be given back only when the work on it has ended.
class Resource {
  public:
    Resource() = default;
    Resource(const Resource &) = delete;
    virtual ~Resource() = default;

    // Waits at most `seconds`, and says whether `finish` would find no work to wait for.
    virtual bool await(double seconds) = 0;
    virtual void finish() = 0;

    // Whether the program could notice that it is finished late.
    [[nodiscard]] virtual bool observable() const { return false; }
    // The program's memory that it keeps alive.
    [[nodiscard]] virtual std::size_t bytes() const { return 0; }
};

// Finishes it now, or keeps it as a leftover. A finaliser may call this from any thread, with any
// lock held, so it never waits while a Python host task might need that thread to go on.
void let_go(std::shared_ptr<Resource> resource) noexcept;

// The pointer for Python's objects to share. The last of them lets go of the resource.
template <class T>
std::shared_ptr<T> let_go_when_unused(std::shared_ptr<T> resource) {
    T *const pointer = resource.get();
    return {pointer,
            [resource = std::move(resource)](T *) mutable { let_go(std::move(resource)); }};
}

// Finishes leftovers whose work has ended. Every call that issues or waits makes this one.
void collect();

// Waits until the leftovers keep little memory alive, so that a producer cannot run far ahead.
void limit_leftovers();

// Counts a Python host task from its issue to its end. Raises if the interpreter is ending.
void task_issued();
// Needs no GIL. `remains` is destroyed later, with it.
void task_ended(std::shared_ptr<void> remains);

// While it lives, a host lane's thread holds the GIL.
class InsideTask {
  public:
    InsideTask();
    InsideTask(const InsideTask &) = delete;
    ~InsideTask();

    // False once the interpreter has stopped waiting for tasks. Needs no GIL.
    static bool allowed();
    static bool here();
};

void bind_lifetime(nb::module_ &module);

} // namespace binding
