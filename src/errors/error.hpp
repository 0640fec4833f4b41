// Errors inside the library are exceptions. The API turns them into what the error mode asks for.
#pragma once

#include <ctrl/backend.hpp>

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace ctrl {

using backend::Error;

template <class... Args>
[[noreturn, gnu::cold]] void raise(CtrlStatus status, fmt::format_string<Args...> format,
                                   Args &&...args) {
    throw Error(status, fmt::format(format, std::forward<Args>(args)...));
}

// The exception being handled, whatever its type, with `context` before its text.
Error current_error(std::string_view context, CtrlStatus if_foreign);

// Returns step(). An error of it is said to be about, say, "argument 'a'".
template <class Step>
decltype(auto) about(const char *what, std::string_view name, Step &&step) {
    try {
        return step();
    } catch (const Error &) {
        throw current_error(fmt::format("{} '{}'", what, name), CTRL_ERROR_INVALID);
    }
}

std::string to_string(CtrlSite site);

// "1.5 GiB"
std::string byte_size(std::size_t bytes);

// The calling thread's.
CtrlErrorMode error_mode();

// Whether an error is returned to the caller. Otherwise it is fatal.
inline bool errors_return() {
    return error_mode() != CTRL_ERRORS_FATAL;
}

// Ends the process, or records the thread's last error and returns its status.
CtrlStatus report(const Error &error);

// Prints the message, flushes output and ends the process without draining any queue.
[[noreturn]] void fatal(const char *message);

} // namespace ctrl
