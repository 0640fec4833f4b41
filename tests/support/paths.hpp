// Where a test finds the rest of its build tree, which may have been moved.
#pragma once

#include <filesystem>

namespace ctrl::test {

// The folder of the running executable, which holds every program of the build.
inline std::filesystem::path program_folder() {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

} // namespace ctrl::test
