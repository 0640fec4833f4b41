// Other programs. Each is run from its list of arguments, and never through a shell.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ctrl::fpga {

using Command = std::vector<std::string>;

// Returns the exit status. Its standard output goes to our standard error, which leaves ours to
// the names of the binaries. Throws if it cannot be started.
int run(const Command &command, const std::filesystem::path &folder = ".");

// Throws unless it succeeds.
void run_or_fail(const Command &command, const std::filesystem::path &folder = ".");

// As a shell would need it.
std::string to_string(const Command &command);

bool is_on_path(const std::string &program);

} // namespace ctrl::fpga
