// Whole files, and where libctrl's own lie.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>

namespace ctrl::fpga {

// By default the limit is one for source text.
std::string read_file(const std::filesystem::path &file, std::uintmax_t most = 256 << 20);

// The file appears whole, or not at all.
void write_file(const std::filesystem::path &file, std::initializer_list<std::string_view> parts);

// `relative` is from the folder of the running program.
std::filesystem::path installed(const std::filesystem::path &relative);

// A new folder, removed with all that it holds.
class TemporaryFolder {
  public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder &) = delete;
    TemporaryFolder &operator=(const TemporaryFolder &) = delete;
    ~TemporaryFolder();

    [[nodiscard]] const std::filesystem::path &path() const { return path_; }

  private:
    std::filesystem::path path_;
};

} // namespace ctrl::fpga
