// What a peer has written.
#pragma once

#include <filesystem>
#include <fstream>

namespace bench {

inline std::string read_file(const std::string &path) {
    std::string bytes(std::filesystem::file_size(path), '\0');
    if (!std::ifstream(path, std::ios::binary).read(bytes.data(), bytes.size()))
        throw std::runtime_error("cannot read " + path);
    return bytes;
}

} // namespace bench
