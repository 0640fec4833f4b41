// The file that CTRL_TRACE names. It may also be a pipe.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace ctrl::trace {

// Each method throws if it fails, naming the file.
class TraceFile {
  public:
    // %p in the setting stands for the process id. A trace that is being written is not replaced.
    explicit TraceFile(std::string setting);

    void write(std::string_view text);

  private:
    struct Close {
        void operator()(std::FILE *file) const { std::fclose(file); }
    };

    [[noreturn]] void fail() const;

    std::string path_;
    std::unique_ptr<std::FILE, Close> file_;
};

} // namespace ctrl::trace
