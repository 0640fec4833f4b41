// Lists of folders in the environment.
#pragma once

#include "support/setting.hpp"

#include <filesystem>
#include <sstream>
#include <vector>

namespace ctrl {

// The folders that a variable separates by colons, made absolute; none if it is not set.
inline std::vector<std::filesystem::path> search_path(const char *variable) {
    std::vector<std::filesystem::path> folders;
    std::istringstream list(setting_of(variable));
    for (std::string folder; std::getline(list, folder, ':');)
        if (!folder.empty())
            folders.push_back(std::filesystem::absolute(folder));
    return folders;
}

} // namespace ctrl
