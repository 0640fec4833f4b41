// Lists of folders in the environment. Plugins use this too, so it is a header alone.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <vector>

namespace ctrl {

// The folders that a variable separates by colons, made absolute; none if it is not set.
inline std::vector<std::filesystem::path> search_path(const char *variable) {
    std::vector<std::filesystem::path> folders;
    const char *setting = std::getenv(variable);
    std::istringstream list(setting ? setting : "");
    for (std::string folder; std::getline(list, folder, ':');)
        if (!folder.empty())
            folders.push_back(std::filesystem::absolute(folder));
    return folders;
}

} // namespace ctrl
