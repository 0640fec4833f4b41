#include "errors/error.hpp"

#include "extension/hooks.hpp"
#include "trace/hooks.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <future>
#include <mutex>
#include <utility>

namespace ctrl {
namespace {

std::atomic<CtrlErrorMode> process_mode{CTRL_ERRORS_FATAL};
thread_local CtrlErrorMode thread_mode = CTRL_ERRORS_INHERIT;

// Static destructors call the API after a thread's own objects have ended, so this needs no
// destructor.
struct LastError {
    CtrlStatus status;
    std::array<char, 8192> text;
};
thread_local LastError last_error;

// A task that is blocked in a read holds its stream's lock, and flushing must not wait for it.
constexpr auto flush_patience = std::chrono::seconds(2);

} // namespace

Error current_error(std::string_view context, CtrlStatus if_foreign) {
    const auto make = [&](CtrlStatus status, std::string_view cause) {
        return Error(status, fmt::format("{}{}{}", context, context.empty() ? "" : ": ", cause));
    };
    try {
        throw;
    } catch (const Error &error) {
        return make(error.status(), error.what());
    } catch (const std::bad_alloc &) {
        return make(CTRL_ERROR_NO_MEMORY, "the host is out of memory");
    } catch (const std::exception &error) {
        return make(if_foreign, error.what());
    } catch (...) {
        return make(if_foreign, "it threw something that is not a std::exception");
    }
}

std::string to_string(CtrlSite site) {
    return site.file ? fmt::format("{}:{}", site.file, site.line) : "an unnamed place";
}

std::string byte_size(std::size_t bytes) {
    if (bytes < 1024)
        return fmt::format("{} bytes", bytes);
    auto size = static_cast<double>(bytes) / 1024;
    const char *prefix = "KMGTPE";
    for (; size >= 1024; size /= 1024)
        prefix++;
    return fmt::format("{:.1f} {}iB", size, *prefix);
}

CtrlErrorMode error_mode() {
    return thread_mode != CTRL_ERRORS_INHERIT ? thread_mode
                                              : process_mode.load(std::memory_order_relaxed);
}

CtrlStatus report(const Error &error) {
    if (!errors_return())
        fatal(error.what());
    std::snprintf(last_error.text.data(), last_error.text.size(), "%s", error.what());
    return last_error.status = error.status();
}

void fatal(const char *message) {
    // Of several threads that fail at once, the first speaks and the others wait for the end.
    static std::mutex first;
    first.lock();
    const auto flush = [](std::FILE *stream) {
        auto done = std::async(std::launch::async | std::launch::deferred, std::fflush, stream);
        if (done.wait_for(flush_patience) != std::future_status::timeout)
            done.get();
        return done;
    };
    const auto output = flush(stdout);
    extension::Hooks *hooks = extension::hooks();
    dprintf(STDERR_FILENO, "libctrl: %s%s\n", hooks ? hooks->label() : "", message);
    const auto everything = flush(nullptr);
    trace::finish_in_haste();
    if (hooks)
        hooks->abort();
    _exit(EXIT_FAILURE);
}

} // namespace ctrl

CtrlErrorMode Ctrl_SetErrorMode(CtrlErrorMode mode) {
    return ctrl::process_mode.exchange(mode == CTRL_ERRORS_INHERIT ? CTRL_ERRORS_FATAL : mode);
}

CtrlErrorMode Ctrl_SetThreadErrorMode(CtrlErrorMode mode) {
    return std::exchange(ctrl::thread_mode, mode);
}

const char *Ctrl_LastError() {
    return ctrl::last_error.text.data();
}

CtrlStatus Ctrl_LastStatus() {
    return ctrl::last_error.status;
}
