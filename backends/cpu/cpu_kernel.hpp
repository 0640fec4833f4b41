// Runs a kernel's compiled loop nest: whole if it is short, and otherwise spread over the workers.
#pragma once

#include "cpu/accumulator.hpp"
#include "host/worker_pool.hpp"
#include "scheduling/cost_model.hpp"

#include <ctrl/backend.hpp>

namespace ctrl {

// Any number of threads may run it at once.
class CpuKernel final : public backend::Kernel {
  public:
    CpuKernel(const CtrlPrototype &prototype, const CtrlImplementation &implementation,
              WorkerPool &workers);

    void run(const backend::Launch &launch);

    // For running a kernel with no reductions in an order of the caller's own, on its thread.
    [[nodiscard]] CtrlBlock block_of(const backend::Launch &launch) const;
    void run_block(const void *arguments, const CtrlBlock &block) const;

    [[nodiscard]] std::optional<CtrlIndex> block_step(const Ctrl_Thread &) const override {
        return CtrlIndex{1, 1, 1};
    }

  private:
    using Case = CostModel::Case;

    [[nodiscard]] std::int64_t chunks_for(std::int64_t threads, float cost) const;
    void run_plain(const backend::Launch &launch, const CtrlBlock &whole);
    void run_reducing(const backend::Launch &launch, const CtrlBlock &whole);
    void accumulate(std::byte *arguments, std::byte *rows, const CtrlBlock &block, float cost,
                    std::optional<Case> timed_as);
    float probe(const void *arguments, const CtrlBlock &sample, Case which);
    float time_block(const void *arguments, const CtrlBlock &block) const;
    void run_timed(const void *arguments, const CtrlBlock &block, std::optional<Case> timed_as);

    void (*const nest_)(const void *, const CtrlBlock *);
    const std::size_t arguments_size_;
    std::vector<std::size_t> tile_offsets_;
    std::vector<Accumulator> accumulators_;
    WorkerPool &workers_;

    CostModel costs_;
    std::atomic<float> latest_cost_{0}; // of any case
};

} // namespace ctrl
