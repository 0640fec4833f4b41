// Draws a timeline. The picture's size depends on its pixels, not on the number of slices.
#pragma once

#include "critical_path.hpp"

namespace ctrl::cli {

std::string draw_svg(const Timeline &timeline, const std::vector<PathStep> &path);

} // namespace ctrl::cli
