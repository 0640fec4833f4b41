// Reads the file that CTRL_TRACE wrote, in one pass.
#pragma once

#include "timeline.hpp"

namespace ctrl::cli {

// Throws if the file is damaged or is not libctrl's. One that stops between two events, as when the
// program was killed, is read as far as it goes. The result has yet to be focused.
Timeline read_trace(const std::string &path);

} // namespace ctrl::cli
