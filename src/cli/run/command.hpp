// ctrl run
#pragma once

#include <string>
#include <vector>

namespace ctrl::cli {

struct RunOptions {
    std::string description, device = "auto";
    std::vector<std::string> inputs, outputs;
    std::string decimal; // "point", "comma", or empty
    bool times = false;
};

void run_description(const RunOptions &options);

} // namespace ctrl::cli
