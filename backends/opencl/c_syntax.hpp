// The spellings of C, and the plainest of C++, that OpenCL C lacks or gives another meaning.
#pragma once

#include "common/tokens.hpp"

namespace ctrl::opencl {

// `long long`, which is 128 bits wide in OpenCL C, `long double`, `register` and `static const`.
void respell_c(common::Tokens &tokens);

// `std::`, `auto`, `constexpr`, `nullptr`, casts, and a struct's tag as a type's name.
void respell_cplusplus(common::Tokens &tokens);

} // namespace ctrl::opencl
