// An output that appears whole or not at all. Every error names it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace bench {

// A regular file is written without a name, so nothing is left however the process ends, and takes
// its name in commit(). "-", pipes and devices are written as the data comes.
class OutputFile {
  public:
    explicit OutputFile(const std::string &path);
    OutputFile(const OutputFile &) = delete;
    OutputFile &operator=(const OutputFile &) = delete;
    ~OutputFile();

    void write(std::string_view bytes);
    void commit();

  private:
    void open_beside_target();
    std::filesystem::path hidden_name() const;
    [[noreturn]] void fail(const char *action) const;

    std::string name_;
    int descriptor_ = -1;
    std::filesystem::path target_; // what commit() replaces; empty for a stream
    std::filesystem::path hidden_; // the file's name until then, while it has one
};

// Whether what is written to this path would mix with what is printed.
bool is_standard_output(const std::string &path);

} // namespace bench
