// Writing a file so that it appears whole, or not at all.
#pragma once

#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <string>
#include <system_error>

namespace ctrl {

// A file that is there already stays as it is if this fails.
[[nodiscard]] inline std::error_code write_whole(const std::string &file,
                                                 std::initializer_list<std::string_view> parts) {
    const std::string draft = file + "." + std::to_string(getpid()) + ".part";
    std::ofstream out(draft, std::ios::binary);
    for (const std::string_view part : parts)
        out << part;
    out.close();
    if (out && std::rename(draft.c_str(), file.c_str()) == 0)
        return {};
    const std::error_code cause(errno != 0 ? errno : EIO, std::generic_category());
    std::remove(draft.c_str());
    return cause;
}

} // namespace ctrl
