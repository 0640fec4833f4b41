// The code that a task runs.
#pragma once

#include "groups/pace.hpp"
#include "support/parameters.hpp"

#include <ctrl/backend.hpp>

namespace ctrl {

class Device;

// A kernel or host task that is ready for one device. It lives until the process ends.
struct Routine {
    Routine(const CtrlImplementation &of, const Device *on, std::unique_ptr<backend::Kernel> built,
            bool own = false)
        : implementation(of), device(on), kernel(std::move(built)), built_in(own) {}

    const CtrlImplementation &implementation;
    const Device *device;                    // null for a host task
    std::unique_ptr<backend::Kernel> kernel; // null if the core calls the user's code itself
    const Routine *next = nullptr;           // of the same implementation, for another device
    const bool built_in; // the runtime's own, which writes every element of its OUT tiles
    void (*dropped)(void *arguments) = nullptr; // told of each request that is dropped or fails
    // Its launches on an accelerator have been seen to be brief up to so many threads.
    mutable std::atomic<std::int64_t> brief_threads{-1};
    mutable Pace pace; // known only if it has been cut for the sake of priorities

    // Whether it keeps something on its device from one launch to the next, or while it runs on.
    [[nodiscard]] bool stateful() const {
        return kernel && (kernel->endless || !kernel->state.empty());
    }

    // Whether the old content of a parameter with this role has no part in the result.
    [[nodiscard]] bool replaces(CtrlRole role) const {
        return is_reduction(role) || (built_in && role == CTRL_ROLE_OUT);
    }
};

// One of the runtime's own tasks, which the workers run.
struct BuiltIn {
    BuiltIn(const char *name, std::span<const CtrlParameter> parameters, std::size_t arguments_size,
            void (*run)(const void *, const CtrlBlock *), const Device &cpu)
        : routine(implementation, &cpu, nullptr, true) {
        prototype.name = name;
        prototype.parameters = parameters.data();
        prototype.parameter_count = static_cast<int>(parameters.size());
        prototype.arguments_size = arguments_size;
        implementation.kind = CTRL_KIND_CPU;
        implementation.run = run;
    }

    CtrlPrototype prototype{};
    CtrlImplementation implementation{};
    Routine routine;
};

} // namespace ctrl
