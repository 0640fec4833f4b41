// Programs, from source or from a binary.
#pragma once

#include "opencl/context.hpp"

namespace ctrl::opencl {

// Throws CTRL_ERROR_COMPILE with the compiler's log.
cl::Program compile(const Context &context, const std::string &source, const std::string &options);

// What `load` takes. The program has been built for one device.
std::string binary_of(const cl::Program &program);

// A driver may crash on a damaged binary, so check it first.
cl::Program load(const Context &context, std::string_view binary, const std::string &options = {});

// `compile`, through the cache on disk.
cl::Program build(const Context &context, const std::string &source, const std::string &options);

} // namespace ctrl::opencl
