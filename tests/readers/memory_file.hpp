// A file for a test, which has a path and leaves nothing behind.
#pragma once

#include <fstream>

#include <sys/mman.h>
#include <unistd.h>

namespace ctrl::test {

class MemoryFile {
  public:
    MemoryFile() = default;
    MemoryFile(const MemoryFile &) = delete;
    MemoryFile &operator=(const MemoryFile &) = delete;
    ~MemoryFile() { close(descriptor_); }

    // Returns its path.
    const std::string &holding(const std::string &bytes) {
        std::ofstream(path_, std::ios::binary) << bytes;
        return path_;
    }

  private:
    int descriptor_ = memfd_create("input", MFD_CLOEXEC);
    std::string path_ = "/proc/self/fd/" + std::to_string(descriptor_);
};

} // namespace ctrl::test
