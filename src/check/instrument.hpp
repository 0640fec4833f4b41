// Turns each hit() and hitGet() of expanded text into a question to the checker. Pure.
#pragma once

#include <string>
#include <string_view>

namespace ctrl::checker {

// ctrl_offset(last, ctrl_scale(i, stride) + ...) becomes
// CTRL_HIT(file, line, writes, count, last, CTRL_INDEX(i, stride), ...).
std::string instrument(std::string_view text);

} // namespace ctrl::checker
