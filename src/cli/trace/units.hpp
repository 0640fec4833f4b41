// Times and sizes as people read and type them.
#pragma once

#include "trace/format.hpp"

namespace ctrl::cli {

// About 30 years. Sums of a few such times cannot overflow.
inline constexpr trace::Nanoseconds longest_time = 1'000'000'000'000'000'000;

// "1.25 ms", with so many significant digits.
std::string time_text(trace::Nanoseconds time, int digits = 3);

// "1.5 MiB"
std::string size_text(double bytes);

// Takes "1.5ms", "20 us" or "2s". Throws, naming `option`, for anything else.
trace::Nanoseconds parse_time(std::string_view option, const std::string &text);

} // namespace ctrl::cli
