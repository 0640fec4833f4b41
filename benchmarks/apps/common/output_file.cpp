#include "output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>
#include <system_error>
#include <utility>

namespace bench {
namespace {

namespace fs = std::filesystem;

// The name that writing to `path` would create or replace, which need not exist. Empty if a link
// leads to an open descriptor, as /dev/fd/3 does, since its holder would not see a new file.
fs::path follow_links(const fs::path &path) {
    fs::path current = fs::absolute(path);
    std::error_code ignored;
    while (fs::is_symlink(current, ignored)) {
        const fs::path folder = fs::canonical(current.parent_path());
        if (folder.native().starts_with("/proc/"))
            return {};
        current = folder / fs::read_symlink(current);
    }
    return current;
}

} // namespace

bool is_standard_output(const std::string &path) {
    struct stat named {};
    struct stat out {};
    return path == "-" || (path != "/dev/null" && stat(path.c_str(), &named) == 0 &&
                           fstat(STDOUT_FILENO, &out) == 0 && named.st_dev == out.st_dev &&
                           named.st_ino == out.st_ino);
}

OutputFile::OutputFile(const std::string &path) : name_(path == "-" ? "standard output" : path) {
    struct stat old {};
    const bool exists = stat(path.c_str(), &old) == 0;
    if (is_standard_output(path)) {
        descriptor_ = dup(STDOUT_FILENO);
    } else if (exists || errno == ENOENT) {
        if (!exists || S_ISREG(old.st_mode))
            target_ = follow_links(path);
        if (target_.empty())
            descriptor_ = open(path.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC);
        else if (!exists || access(path.c_str(), W_OK) == 0)
            open_beside_target();
    }
    if (descriptor_ < 0)
        fail("create");
    // Some file systems keep no permissions, so this may fail.
    if (exists && !target_.empty())
        fchmod(descriptor_, old.st_mode & 0777);
}

OutputFile::~OutputFile() {
    if (descriptor_ >= 0)
        close(descriptor_);
    if (!hidden_.empty())
        unlink(hidden_.c_str());
}

void OutputFile::open_beside_target() {
    descriptor_ = open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    // NFS and some others have no nameless files.
    if (descriptor_ < 0 && errno == EOPNOTSUPP) {
        hidden_ = hidden_name();
        descriptor_ = open(hidden_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    }
}

fs::path OutputFile::hidden_name() const {
    return target_.parent_path() /
           fmt::format(".ctrl-bench-{}-{:08x}", getpid(), std::random_device()());
}

void OutputFile::write(std::string_view bytes) {
    // ext4 fills blocks that exist faster than it allocates them page by page. It is only a hint:
    // the write reports what matters.
    if (!target_.empty())
        fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, lseek(descriptor_, 0, SEEK_CUR), bytes.size());
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
        if (written >= 0)
            bytes.remove_prefix(written);
        else if (errno != EINTR)
            fail("write");
    }
}

void OutputFile::commit() {
    // linkat cannot replace a file, and rename needs a name to start from.
    if (!target_.empty() && hidden_.empty()) {
        const fs::path hidden = hidden_name();
        const std::string self = fmt::format("/proc/self/fd/{}", descriptor_);
        if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, hidden.c_str(), AT_SYMLINK_FOLLOW) != 0)
            fail("create");
        hidden_ = hidden;
    }
    if (close(std::exchange(descriptor_, -1)) != 0)
        fail("write");
    if (!target_.empty() && rename(hidden_.c_str(), target_.c_str()) != 0)
        fail("create");
    hidden_.clear();
}

void OutputFile::fail(const char *action) const {
    const int code = errno;
    throw std::system_error(code, std::generic_category(),
                            fmt::format("{}: cannot {}", name_, action));
}

} // namespace bench
