// What Linux's control groups allow this process.
#pragma once

#include <cstddef>
#include <filesystem>

namespace ctrl {

// The least memory limit of its group and those above it, in either version, or SIZE_MAX. `root`
// holds proc/ and sys/.
std::size_t cgroup_memory_limit(const std::filesystem::path &root = "/");

} // namespace ctrl
