// An open GPU or CPU.
#pragma once

#include "opencl/host_memory.hpp"

namespace ctrl::opencl {

class Device final : public backend::Device {
  public:
    Device(const backend::Host &host, Context context, Memory memory);

    std::unique_ptr<backend::Buffer> allocate(std::size_t bytes) override;
    std::unique_ptr<backend::Buffer> pin(std::byte *host, std::size_t bytes) override;
    std::unique_ptr<backend::Buffer> allocate_staging(std::size_t bytes) override;
    std::unique_ptr<backend::Buffer> allocate_coherent(std::size_t bytes) override;
    std::unique_ptr<backend::Kernel> prepare(const CtrlPrototype &prototype,
                                             const CtrlImplementation &implementation) override;
    std::unique_ptr<backend::Lane> open_lane() override;
    std::unique_ptr<backend::Lane> open_urgent_lane() override;

  private:
    const backend::Host &host_;
    Context context_;
    Memory memory_;
    cl::CommandQueue allocations_;
};

} // namespace ctrl::opencl
