// The CUDA run-time compiler. Its library is large, so it is loaded only to compile.
#pragma once

#include <string>

namespace ctrl::cuda {

// What tells this compiler and its options from any other, for the cache.
std::string compiler_identity();

// An image that the driver can load on a device of this compute capability (90 for 9.0).
// Throws CTRL_ERROR_COMPILE with the compiler's messages. Any thread may call it.
std::string compile(const std::string &source, int capability);

} // namespace ctrl::cuda
