// A kernel of a plain OpenCL file, which takes each value as it is and a pointer for each tile.
#pragma once

#include "common/work_group.hpp"
#include "opencl/queue_lane.hpp"

namespace ctrl::opencl {

// Compiles a NATIVE_SOURCE, and checks its kernel's arguments against the prototype.
cl::Program compile_native(const Context &context, const CtrlPrototype &prototype,
                           const CtrlImplementation &implementation);

// Once it is made, only the thread of the device's lanes touches it.
class NativeKernel final : public backend::Kernel {
  public:
    NativeKernel(const Context &context, const CtrlPrototype &prototype,
                 const CtrlImplementation &implementation);

    void launch(const backend::Launch &launch, QueueLane &lane);

    [[nodiscard]] std::span<const CtrlParameter> parameters() const;
    [[nodiscard]] const CtrlPrototype &prototype() const { return prototype_; }

  private:
    [[nodiscard]] cl::Buffer pointer_to(const CtrlParameter &parameter, const CtrlTile &tile,
                                        Buffer &buffer) const;

    const CtrlPrototype &prototype_;
    cl::Kernel kernel_;
    cl::array<cl::size_type, 3> required_group_{}; // along OpenCL's axes, or zeros
    std::size_t view_alignment_, address_alignment_;
};

} // namespace ctrl::opencl
