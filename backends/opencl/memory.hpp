// The buffers of an OpenCL device.
#pragma once

#include "opencl/context.hpp"

namespace ctrl::opencl {

// Every buffer that a lane is given is one of these.
class Buffer : public backend::Buffer {
  public:
    // `host` is the memory that it was made over, if any.
    explicit Buffer(cl::Buffer memory = {}, std::byte *host = nullptr)
        : memory_(std::move(memory)), host_(host) {}

    static Buffer &of(backend::Buffer &buffer) { return static_cast<Buffer &>(buffer); }

    [[nodiscard]] std::byte *address() const override { return host_; }

    // Lanes ask for it at each command, so a subclass may make it late, or anew.
    [[nodiscard]] const cl::Buffer &handle() const { return memory_; }

  protected:
    cl::Buffer memory_;

  private:
    std::byte *host_;
};

// Host memory that the driver has pinned. Its address is a multiple of 4096.
std::unique_ptr<backend::Buffer> allocate_pinned(const Context &context, std::size_t bytes);

// Pins the caller's memory for transfers, or returns null. `queue` belongs to no lane. The result
// may be destroyed on any thread, and after the device.
std::unique_ptr<backend::Buffer> pin_in_place(const Context &context, const cl::CommandQueue &queue,
                                              std::byte *host, std::size_t bytes);

} // namespace ctrl::opencl
