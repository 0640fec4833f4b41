#include "trace/trace_file.hpp"

#include "errors/error.hpp"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace ctrl::trace {

TraceFile::TraceFile(std::string setting) : path_(std::move(setting)) {
    for (std::size_t at = 0; (at = path_.find("%p", at)) != std::string::npos;)
        path_.replace(at, 2, std::to_string(getpid()));

    file_.reset(std::fopen(path_.c_str(), "ae"));
    struct stat status {};
    if (!file_ || fstat(fileno(file_.get()), &status) != 0)
        fail();
    if (!S_ISREG(status.st_mode))
        return;
    if (flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        raise(CTRL_ERROR_INVALID,
              "another process is writing the trace '{}': put %p in CTRL_TRACE, so that each "
              "process has a file of its own",
              path_);
    if (ftruncate(fileno(file_.get()), 0) != 0)
        fail();
}

// Past stdio's buffer, which the child of a fork would write out again.
void TraceFile::write(std::string_view text) {
    while (!text.empty()) {
        const ssize_t written = ::write(fileno(file_.get()), text.data(), text.size());
        if (written >= 0)
            text.remove_prefix(written);
        else if (errno != EINTR)
            fail();
    }
}

void TraceFile::fail() const {
    raise(CTRL_ERROR_INVALID, "cannot write the trace '{}' that CTRL_TRACE names: {}", path_,
          std::generic_category().message(errno));
}

} // namespace ctrl::trace
