// ctrl inspect
#pragma once

#include <string>

namespace ctrl::cli {

// Prints an aocx's or xclbin's board, kernels, arguments and compute units. Throws if it is
// damaged.
void inspect(const std::string &file, bool as_json);

// Prints a description of one kernel, with null for what the binary does not say. The name may be
// empty if it holds only one.
void draft_description(const std::string &file, const std::string &kernel);

} // namespace ctrl::cli
