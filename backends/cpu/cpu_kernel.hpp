// Runs a kernel's compiled loop nest: whole if it is short, and otherwise spread over the workers.
#pragma once

#include "cpu/accumulator.hpp"
#include "host/worker_pool.hpp"

#include <ctrl/backend.hpp>

namespace ctrl {

// Any number of threads may run it at once.
class CpuKernel final : public backend::Kernel {
  public:
    CpuKernel(const CtrlPrototype &prototype, const CtrlImplementation &implementation,
              WorkerPool &workers);

    void run(const backend::Launch &launch);

    [[nodiscard]] std::optional<CtrlIndex> block_step(const Ctrl_Thread &) const override {
        return CtrlIndex{1, 1, 1};
    }

  private:
    [[nodiscard]] std::int64_t chunks_for(std::int64_t threads) const;
    void run_plain(const backend::Launch &launch, const CtrlBlock &whole, std::int64_t chunks);
    void run_reducing(const backend::Launch &launch, const CtrlBlock &whole, std::int64_t chunks);
    void run_block(const void *arguments, const CtrlBlock &block, bool timed);

    void (*const nest_)(const void *, const CtrlBlock *);
    const std::size_t arguments_size_;
    std::vector<std::size_t> tile_offsets_;
    std::vector<Accumulator> accumulators_;
    WorkerPool &workers_;

    // What a thread last cost. Until that is known, every launch is spread.
    std::atomic<float> nanoseconds_a_thread_{1e9F};
};

} // namespace ctrl
