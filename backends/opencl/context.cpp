#include "opencl/context.hpp"

#include "support/raise.hpp"

#include <fmt/core.h>

namespace ctrl::opencl {
namespace {

// Null if the device takes no hints. A driver may give the address of a function that it lacks.
clCreateCommandQueueWithPropertiesKHR_fn creator_of_hinted_queues(const cl::Device &device) {
    const std::string extensions = query<CL_DEVICE_EXTENSIONS>(device);
    for (const char *needed : {"cl_khr_priority_hints", "cl_khr_create_command_queue"})
        if (extensions.find(needed) == std::string::npos)
            return nullptr;
    return reinterpret_cast<clCreateCommandQueueWithPropertiesKHR_fn>(
        clGetExtensionFunctionAddressForPlatform(query<CL_DEVICE_PLATFORM>(device),
                                                 "clCreateCommandQueueWithPropertiesKHR"));
}

} // namespace

Context::Context(cl::Device device)
    : device_(std::move(device)),
      context_(make<cl::Context>("open the device", device_, nullptr, nullptr, nullptr)),
      largest_allocation_(query<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(device_)) {}

cl::CommandQueue Context::make_queue(Priority priority,
                                     cl_command_queue_properties properties) const {
    const auto create = priority == Priority::urgent ? creator_of_hinted_queues(device_) : nullptr;
    if (!create)
        return make<cl::CommandQueue>("make a queue", context_, device_, properties);
    const std::array<cl_queue_properties_khr, 5> list{
        CL_QUEUE_PRIORITY_KHR, CL_QUEUE_PRIORITY_HIGH_KHR, CL_QUEUE_PROPERTIES, properties, 0};
    cl_int code = CL_SUCCESS;
    cl::CommandQueue queue(create(context_(), device_(), list.data(), &code));
    check(code, "make an urgent queue");
    return queue;
}

cl::Buffer Context::make_buffer(std::size_t bytes, cl_mem_flags flags, void *host) const {
    if (largest_allocation_ != 0 && bytes > largest_allocation_)
        raise(CTRL_ERROR_NO_MEMORY,
              "{} bytes of memory are asked for, and the device's largest allocation is "
              "{} bytes: cut the data into several tiles",
              bytes, largest_allocation_);
    return make<cl::Buffer>("allocate memory", context_, flags, bytes, host);
}

} // namespace ctrl::opencl
