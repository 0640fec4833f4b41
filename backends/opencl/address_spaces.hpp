// Gives C's pointers the address spaces that OpenCL C 1.2 wants written out.
#pragma once

#include "common/tokens.hpp"

namespace ctrl::opencl {

// A pointer takes the space of the first thing that it is made to point to, and a helper is
// written once for each combination of spaces that it is called with. A wrong guess cannot change
// a result: the compiler refuses it. The three lists are those of common::DeviceSource.
void add_address_spaces(common::Tokens &declarations, const common::Tokens &parameters,
                        common::Tokens &body);

} // namespace ctrl::opencl
