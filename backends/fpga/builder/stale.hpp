// Variants that an earlier source has left behind, and that a launch might still prefer.
#pragma once

#include "fpga/format/manifest.hpp"

#include <filesystem>

namespace ctrl::fpga {

// The binaries beside `file`, of its flavour, that hold one of its kernels from a different source.
std::vector<std::filesystem::path> stale_variants(const std::filesystem::path &file,
                                                  const Manifest &manifest);

// Gives a binary a name that no launch looks for, and that no other file has. Returns that name.
std::filesystem::path retire(const std::filesystem::path &file);

} // namespace ctrl::fpga
