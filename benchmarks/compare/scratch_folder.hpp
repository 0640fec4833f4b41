// A folder under TMPDIR that is removed with its owner.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <system_error>

namespace bench {

class ScratchFolder {
  public:
    ScratchFolder() {
        if (!mkdtemp(path_.data()))
            throw std::system_error(errno, std::generic_category(), "cannot make " + path_);
    }
    ScratchFolder(const ScratchFolder &) = delete;
    ScratchFolder &operator=(const ScratchFolder &) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    const std::string &path() const { return path_; }

  private:
    std::string path_ = std::filesystem::temp_directory_path() / "ctrl-bench-XXXXXX";
};

} // namespace bench
