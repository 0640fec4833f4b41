// The functions of C's library, which OpenCL C lacks or gives another meaning.
#pragma once

#include <string>
#include <string_view>

namespace ctrl::opencl {

inline constexpr std::string_view library_prefix = "ctrl_c_";

// Text that defines `library_prefix` + `name` as the host's language does; empty for a name that
// is not the library's. It may stand in a source more than once.
std::string library_function(std::string_view name, bool cplusplus);

} // namespace ctrl::opencl
