// Runs a kernel on the host's workers one thread at a time, each as an Actor.
#pragma once

#include "check/audit.hpp"
#include "cpu/cpu_kernel.hpp"

#include "check/compiled/interface.h"

namespace ctrl::checker {

// Any number of threads may run it at once.
class CheckedKernel final : public backend::Kernel {
  public:
    // What runs one thread: a body with checks, or else the CPU's own nest.
    struct Code {
        const CtrlCheckedBody *body = nullptr;
        bool has_barriers = false;
        decltype(CtrlImplementation::run) nest = nullptr;
    };

    // Null if there is nothing to check, or no way to. It warns of what the user may not expect.
    static std::unique_ptr<CheckedKernel> make(const CtrlPrototype &prototype, const Routine &real,
                                               WorkerPool &workers);

    CheckedKernel(const CtrlPrototype &prototype, CtrlKind kind, Code code, WorkerPool &workers);

    void run(const Request &request);

    [[nodiscard]] std::optional<CtrlIndex> block_step(const Ctrl_Thread &space) const override;

  private:
    class Chunk;

    const CtrlPrototype &prototype_;
    const bool sees_groups_;
    const Code code_;

    // A CpuKernel deals out the threads and combines the reductions. Its nest has no context but
    // the argument block, so it is given one with a header.
    std::vector<CtrlParameter> shifted_parameters_;
    CtrlPrototype shifted_;
    CtrlImplementation dealt_{};
    std::optional<CpuKernel> dealer_;
};

} // namespace ctrl::checker
