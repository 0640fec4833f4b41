#include "fpga/builder/files.hpp"

#include "fpga/format/error.hpp"
#include "support/whole_file.hpp"

#include <fstream>

namespace ctrl::fpga {

namespace fs = std::filesystem;

std::string read_file(const fs::path &file, std::uintmax_t most) {
    std::error_code error;
    const std::uintmax_t size = fs::file_size(file, error);
    if (error)
        refuse("cannot read {}: {}", file.string(), error.message());
    if (size > most)
        refuse("{} has {} bytes, and the limit is {}", file.string(), size, most);
    std::string bytes(size, '\0');
    if (!std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes)))
        refuse("cannot read {}: {}", file.string(), std::strerror(errno));
    return bytes;
}

void write_file(const fs::path &file, std::initializer_list<std::string_view> parts) {
    if (const std::error_code error = write_whole(file, parts))
        refuse("cannot write {}: {}", file.string(), error.message());
}

fs::path installed(const fs::path &relative) {
    return (fs::read_symlink("/proc/self/exe").parent_path() / relative).lexically_normal();
}

TemporaryFolder::TemporaryFolder() {
    std::string name = fs::absolute(fs::temp_directory_path()) / "ctrl-fpga-XXXXXX";
    if (!mkdtemp(name.data()))
        refuse("cannot make {}: {}", name, std::strerror(errno));
    path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

} // namespace ctrl::fpga
