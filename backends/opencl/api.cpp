#include "opencl/api.hpp"

#include "support/raise.hpp"

#include <fmt/core.h>

namespace ctrl::opencl {
namespace {

std::string_view name_of(cl_int code) {
#define NAME(code) \
    case code:     \
        return #code
    switch (code) {
        NAME(CL_DEVICE_NOT_FOUND);
        NAME(CL_DEVICE_NOT_AVAILABLE);
        NAME(CL_COMPILER_NOT_AVAILABLE);
        NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        NAME(CL_OUT_OF_RESOURCES);
        NAME(CL_OUT_OF_HOST_MEMORY);
        NAME(CL_BUILD_PROGRAM_FAILURE);
        NAME(CL_MAP_FAILURE);
        NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        NAME(CL_INVALID_VALUE);
        NAME(CL_INVALID_DEVICE);
        NAME(CL_INVALID_CONTEXT);
        NAME(CL_INVALID_COMMAND_QUEUE);
        NAME(CL_INVALID_MEM_OBJECT);
        NAME(CL_INVALID_BINARY);
        NAME(CL_INVALID_BUILD_OPTIONS);
        NAME(CL_INVALID_PROGRAM);
        NAME(CL_INVALID_PROGRAM_EXECUTABLE);
        NAME(CL_INVALID_KERNEL_NAME);
        NAME(CL_INVALID_ARG_INDEX);
        NAME(CL_INVALID_ARG_VALUE);
        NAME(CL_INVALID_ARG_SIZE);
        NAME(CL_INVALID_KERNEL_ARGS);
        NAME(CL_INVALID_WORK_GROUP_SIZE);
        NAME(CL_INVALID_WORK_ITEM_SIZE);
        NAME(CL_INVALID_OPERATION);
        NAME(CL_INVALID_BUFFER_SIZE);
        NAME(CL_INVALID_GLOBAL_WORK_SIZE);
        NAME(CL_PLATFORM_NOT_FOUND_KHR);
    default:
        return "an error";
    }
#undef NAME
}

} // namespace

std::string describe(cl_int code) {
    return fmt::format("{} ({})", name_of(code), code);
}

void check(cl_int code, std::string_view action) {
    if (code == CL_SUCCESS)
        return;
    const bool no_memory =
        code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
    raise(no_memory ? CTRL_ERROR_NO_MEMORY : CTRL_ERROR_DEVICE, "OpenCL cannot {}: {}", action,
          describe(code));
}

void wait_for(const cl::Event &command, std::string_view action) {
    const cl_int code = command.wait();
    if (code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        check(query<CL_EVENT_COMMAND_EXECUTION_STATUS>(command), action);
    check(code, action);
}

} // namespace ctrl::opencl
