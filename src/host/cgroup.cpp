#include "host/cgroup.hpp"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>

namespace ctrl {

std::size_t cgroup_memory_limit(const std::filesystem::path &root) {
    std::size_t least = SIZE_MAX;
    std::ifstream groups(root / "proc/self/cgroup");
    // Each line is NUMBER:CONTROLLERS:PATH, and version 2 names no controllers.
    for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                                std::getline(groups, controllers, ':') &&
                                                std::getline(groups, path);) {
        if (!controllers.empty() && controllers != "memory")
            continue;
        const char *file = controllers.empty() ? "memory.max" : "memory.limit_in_bytes";
        // A container may see its own group at the top, whatever the path says.
        for (auto group = std::filesystem::path(path).relative_path();;
             group = group.parent_path()) {
            if (std::size_t limit = 0;
                std::ifstream(root / "sys/fs/cgroup" / controllers / group / file) >> limit)
                least = std::min(least, limit);
            if (group.empty())
                break;
        }
    }
    return least;
}

} // namespace ctrl
