// A file or pipe that is read once, from start to end. Every error names it.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace bench {

class InputFile {
  public:
    // "-" is standard input.
    explicit InputFile(const std::string &path);

    // The size of a regular file; 0 for anything else.
    int64_t size() const;

    // Whether these bytes come next. They stay unread.
    bool starts_with(std::string_view bytes);
    bool at_end();

    // The next byte, or EOF.
    int get() {
        const int byte = ahead_.empty() ? getc_unlocked(stream_.get()) : take_ahead();
        if (byte == EOF)
            check();
        return byte;
    }

    // Fewer than `bytes` only at the end of the file.
    size_t read(void *data, size_t bytes);

    [[noreturn]] void fail(std::string_view cause) const;

  private:
    void look_ahead(size_t bytes);
    int take_ahead();
    void check() const;

    std::string name_;
    std::unique_ptr<std::FILE, int (*)(std::FILE *)> stream_;
    std::string ahead_; // taken from the stream, and not yet given to the caller
};

} // namespace bench
