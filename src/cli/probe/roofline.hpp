// The roofline picture of `ctrl probe`.
#pragma once

#include "profile.hpp"

namespace ctrl::cli {

// An SVG document with a chart for each profile that has a roof.
std::string draw_rooflines(const std::vector<Profile> &profiles);

} // namespace ctrl::cli
