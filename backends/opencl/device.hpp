// An open GPU or CPU.
#pragma once

#include "opencl/context.hpp"

namespace ctrl::opencl {

enum class Memory {
    own,           // tiles are copied to the device
    host_in_place, // kernels work on the host's images
    host_mirrored, // the same, but the driver may keep copies: see host_memory.hpp
};

class Device final : public backend::Device {
  public:
    Device(Context context, Memory memory);

    std::unique_ptr<backend::Buffer> allocate(std::size_t bytes) override;
    std::unique_ptr<backend::Buffer> pin(std::byte *host, std::size_t bytes) override;
    std::unique_ptr<backend::Buffer> allocate_staging(std::size_t bytes) override;
    std::unique_ptr<backend::Kernel> prepare(const CtrlPrototype &prototype,
                                             const CtrlImplementation &implementation) override;
    std::unique_ptr<backend::Lane> open_lane() override;
    std::unique_ptr<backend::Lane> open_urgent_lane() override;

  private:
    Context context_;
    Memory memory_;
    cl::CommandQueue allocations_;
};

} // namespace ctrl::opencl
