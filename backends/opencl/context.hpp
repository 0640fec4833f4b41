// One device, with a context of its own.
#pragma once

#include "opencl/api.hpp"

namespace ctrl::opencl {

// Any thread may use it.
class Context {
  public:
    explicit Context(cl::Device device);

    [[nodiscard]] const cl::Device &device() const { return device_; }
    [[nodiscard]] const cl::Context &get() const { return context_; }

    // An in-order queue.
    [[nodiscard]] cl::CommandQueue make_queue() const;

    // `flags` may hold a vendor's bank bits, and `host` its extended pointer. Refuses a size above
    // the device's largest allocation, if it reports one.
    [[nodiscard]] cl::Buffer make_buffer(std::size_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE,
                                         void *host = nullptr) const;

  private:
    cl::Device device_;
    cl::Context context_;
    std::size_t largest_allocation_;
};

} // namespace ctrl::opencl
