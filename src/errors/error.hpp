// Turns exceptions into what the error mode asks for.
#pragma once

#include "support/raise.hpp"

#include <string>
#include <string_view>

namespace ctrl {

// The exception being handled, whatever its type, with `context` before its text.
Error current_error(std::string_view context, CtrlStatus if_foreign);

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
