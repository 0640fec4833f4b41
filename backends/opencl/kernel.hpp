// A kernel on one device: its compiled variants, and how a launch becomes calls to the driver.
#pragma once

#include "opencl/kernel_source.hpp"
#include "opencl/queue_lane.hpp"

namespace ctrl::opencl {

// Device memory that one lane's launches use in turn.
class Scratch {
  public:
    Scratch(const Context &context, QueueLane &lane) : context_(context), lane_(lane) {}

    // At least `bytes`, for the next command. What it holds is zeros or an earlier command's.
    const cl::Buffer &reserve(std::size_t bytes);

  private:
    const Context &context_;
    QueueLane &lane_;
    cl::Buffer buffer_; // the driver keeps one that is replaced until its commands have ended
    std::size_t size_ = 0;
};

// Once it is made, only the thread of the device's lanes changes it.
class Kernel final : public backend::Kernel {
  public:
    // Compiles the likeliest variant, so that an error in the body is thrown here.
    Kernel(const Context &context, const CtrlPrototype &prototype,
           const CtrlImplementation &implementation);

    [[nodiscard]] std::optional<CtrlIndex> block_step(const Ctrl_Thread &space) const override;

    void launch(const backend::Launch &launch, QueueLane &lane, Scratch &scratch);

    [[nodiscard]] std::span<const CtrlParameter> parameters() const { return source_.parameters(); }
    [[nodiscard]] const CtrlPrototype &prototype() const { return prototype_; }

  private:
    struct Compiled {
        cl::Kernel main, results;
        int main_threads = 0, results_threads = 0; // the largest groups that we may choose
    };

    [[nodiscard]] common::Extents group_for(const Ctrl_Thread &space, int threads) const;
    [[nodiscard]] cl::Program program_for(const common::Variant &variant, bool bounded) const;
    Compiled &compiled(common::Variant variant, bool bounded);
    void describe_parameters(const backend::Launch &launch, bool bounded,
                             const cl::Buffer &scratch);
    void enqueue(cl::Kernel &kernel, const common::Axes &grid, const common::Axes &block,
                 QueueLane &lane);

    const Context &context_;
    const CtrlPrototype &prototype_;
    CtrlSite site_;
    const KernelSource source_;
    std::string options_;
    const bool on_cpu_;
    int threads_ = common::default_group_threads; // of a group that is not fixed
    std::array<std::array<Compiled, 2>, common::Variant::count> variants_;

    // The arguments of the launch in hand.
    std::vector<std::int64_t> words_;
    std::vector<cl_mem> buffers_;
};

} // namespace ctrl::opencl
