// The OpenCL 1.2 API. Its calls return codes, which `check` turns into the runtime's errors.
#pragma once

#include <ctrl/backend.hpp>

#include <CL/opencl.hpp>

#include <string_view>

namespace ctrl::opencl {

// Such as "CL_INVALID_BINARY (-42)".
std::string describe(cl_int code);

// Throws "OpenCL cannot ACTION: CODE" unless the code is CL_SUCCESS.
void check(cl_int code, std::string_view action);

// Throws the command's own code if it fails, which OpenCL's wait does not give.
void wait_for(const cl::Event &command, std::string_view action);

// An object whose constructor ends in a pointer to a code: make<cl::Kernel>("...", program, name).
template <class Object, class... Arguments>
Object make(std::string_view action, Arguments &&...arguments) {
    cl_int code = CL_SUCCESS;
    Object object(std::forward<Arguments>(arguments)..., &code);
    check(code, action);
    return object;
}

// query<CL_DEVICE_NAME>(device)
template <auto name, class Object>
auto query(const Object &object) {
    cl_int code = CL_SUCCESS;
    auto value = object.template getInfo<name>(&code);
    check(code, "query the driver");
    return value;
}

} // namespace ctrl::opencl
