// C99 and GNU C expressions that NVRTC lacks, respelled in C++.
#pragma once

#include <string>
#include <string_view>

namespace ctrl::cuda {

// Rewrites compound literals and statement expressions, and keeps every line where it was. One
// whose meaning would change is left for the compiler to refuse.
std::string cxx_syntax(std::string_view text);

} // namespace ctrl::cuda
