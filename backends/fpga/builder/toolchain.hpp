// The commands of the vendors' compilers.
#pragma once

#include "fpga/builder/front_end.hpp"

namespace ctrl::fpga {

// The status with which the emulator's compiler says that there is no emulator.
inline constexpr int no_emulator_status = 69;

struct Recipe {
    // Run in one folder, which holds `source`. The last of them writes `output` there.
    std::vector<Command> commands;
    std::string source, output;
    bool own_emulator = false; // through ctrl-emulator-compiler
    std::string settings;      // what the result depends on, but for the source
};

// `includes` are the folders that the source still needs.
Recipe recipe_for(const Unit &unit, const BinaryName &name, const BuildOptions &options,
                  const std::vector<std::string> &includes);

} // namespace ctrl::fpga
