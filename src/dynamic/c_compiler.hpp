// The system's C compiler, run from its list of arguments, through the cache of binaries.
//
// Each source may use all of <ctrl/kernel.h>, <float.h> and <limits.h>, which the library carries.
// Both functions throw CTRL_ERROR_COMPILE with the compiler's log.
#pragma once

#include <string>

namespace ctrl::dynamic {

// The expansion of `source`, with line markers and its #include lines.
std::string preprocess(const std::string &source);

// The quick ones are for code that is run under CTRL_CHECK, whose findings are thrown through it.
enum class Effort { check, optimise, quick, quick_cxx };

// The address of `symbol` in the compiled source, which is loaded once and stays. With no symbol,
// nothing is loaded.
const void *compile(const std::string &source, Effort effort, const char *symbol);

} // namespace ctrl::dynamic
