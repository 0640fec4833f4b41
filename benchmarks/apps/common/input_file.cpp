#include "input_file.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <stdexcept>

namespace bench {

InputFile::InputFile(const std::string &path)
    : name_(path == "-" ? "standard input" : path),
      stream_(path == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rb"),
              std::fclose) {
    if (!stream_)
        fail(fmt::format("cannot open: {}", std::strerror(errno)));
}

int64_t InputFile::size() const {
    struct stat status {};
    return fstat(fileno(stream_.get()), &status) == 0 && S_ISREG(status.st_mode) ? status.st_size
                                                                                 : 0;
}

bool InputFile::starts_with(std::string_view bytes) {
    look_ahead(bytes.size());
    return ahead_.starts_with(bytes);
}

bool InputFile::at_end() {
    look_ahead(1);
    return ahead_.empty();
}

size_t InputFile::read(void *data, size_t bytes) {
    char *to = static_cast<char *>(data);
    size_t done = ahead_.copy(to, bytes);
    ahead_.erase(0, done);
    // A large fread goes straight from the kernel to `data`.
    done += std::fread(to + done, 1, bytes - done, stream_.get());
    check();
    return done;
}

void InputFile::fail(std::string_view cause) const {
    throw std::runtime_error(fmt::format("{}: {}", name_, cause));
}

void InputFile::look_ahead(size_t bytes) {
    while (ahead_.size() < bytes) {
        const int byte = getc_unlocked(stream_.get());
        if (byte == EOF)
            return check();
        ahead_ += char(byte);
    }
}

int InputFile::take_ahead() {
    const unsigned char byte = ahead_.front();
    ahead_.erase(0, 1);
    return byte;
}

void InputFile::check() const {
    if (std::ferror(stream_.get()))
        fail(fmt::format("cannot read: {}", std::strerror(errno)));
}

} // namespace bench
