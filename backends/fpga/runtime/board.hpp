// The state of one board that its lanes share: which binary it holds, and when that may change.
#pragma once

#include "fpga/runtime/kernel.hpp"
#include "fpga/runtime/queue.hpp"

#include <atomic>
#include <chrono>

namespace ctrl::fpga {

class Lane;

using Clock = std::chrono::steady_clock;

// Only the thread that drives the device uses it.
//
// Reprogramming is slow and needs an idle board. So a lane whose next run needs it waits, while the
// others go on with the loaded binary, until they have nothing left or its patience ends.
class Board {
  public:
    Board(const opencl::Context &context, Vendor vendor, Memory &memory);

    void add(Lane &lane) { lanes_.push_back(&lane); }
    void remove(Lane &lane) { std::erase(lanes_, &lane); }

    [[nodiscard]] const opencl::Context &context() const { return context_; }
    [[nodiscard]] Vendor vendor() const { return vendor_; }
    [[nodiscard]] const Program *loaded() const { return loaded_; }
    [[nodiscard]] std::uint64_t loads() const { return loads_; } // any thread may ask

    // Whether the run can be enqueued as things stand. The first of all loads its program.
    bool admits(const Run &run);

    // Enqueues one kernel of a run that is admitted.
    void enqueue(const Invocation &invocation, Queue &queue);
    void enqueue_stop(const KernelRecord &endless, cl_uint run, Queue &queue);

    // Makes way for the run that has waited longest, if it is time to.
    void serve_waiting();

  private:
    [[nodiscard]] const ComputeUnit *unit_for(const Invocation &invocation) const;
    [[nodiscard]] std::string kernel_name(const Invocation &invocation) const;
    [[nodiscard]] bool is_misplaced(const Invocation &invocation, std::size_t argument) const;
    std::shared_ptr<Buffer> substitute(const Invocation::Substitution &substitution, Queue &queue);
    void load(Program &program);
    void make_way(const Run &run);

    const opencl::Context &context_;
    Vendor vendor_;
    Memory &memory_;
    cl::CommandQueue own_queue_; // for moving buffers
    std::vector<Lane *> lanes_;
    Program *loaded_ = nullptr;
    std::atomic<std::uint64_t> loads_{0};
    int finite_kernels_ = 0, endless_kernels_ = 0; // in flight
    bool draining_ = false;                        // no run is admitted until the next switch
};

} // namespace ctrl::fpga
