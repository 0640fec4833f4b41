#include "opencl/context.hpp"

#include <fmt/core.h>

namespace ctrl::opencl {

Context::Context(cl::Device device)
    : device_(std::move(device)),
      context_(make<cl::Context>("open the device", device_, nullptr, nullptr, nullptr)),
      largest_allocation_(query<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(device_)) {}

cl::CommandQueue Context::make_queue() const {
    return make<cl::CommandQueue>("make a queue", context_, device_, cl_command_queue_properties{});
}

cl::Buffer Context::make_buffer(std::size_t bytes, cl_mem_flags flags, void *host) const {
    if (largest_allocation_ != 0 && bytes > largest_allocation_)
        throw backend::Error(
            CTRL_ERROR_NO_MEMORY,
            fmt::format("{} bytes of memory are asked for, and the device's largest allocation is "
                        "{} bytes: cut the data into several tiles",
                        bytes, largest_allocation_));
    return make<cl::Buffer>("allocate memory", context_, flags, bytes, host);
}

} // namespace ctrl::opencl
