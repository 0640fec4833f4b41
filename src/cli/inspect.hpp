// ctrl inspect
#pragma once

#include <string>

namespace ctrl::cli {

// Prints an aocx's or xclbin's board, kernels, arguments and compute units. Throws if it is
// damaged.
void inspect(const std::string &file, bool as_json);

} // namespace ctrl::cli
