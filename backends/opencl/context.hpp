// One device, with a context of its own.
#pragma once

#include "opencl/api.hpp"

namespace ctrl::opencl {

enum class Priority { normal, urgent };

// Any thread may use it.
class Context {
  public:
    explicit Context(cl::Device device);

    [[nodiscard]] const cl::Device &device() const { return device_; }
    [[nodiscard]] const cl::Context &get() const { return context_; }

    // An in-order queue. The device prefers an urgent one to the others, if it takes such hints.
    [[nodiscard]] cl::CommandQueue make_queue(Priority priority = Priority::normal,
                                              cl_command_queue_properties properties = 0) const;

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
