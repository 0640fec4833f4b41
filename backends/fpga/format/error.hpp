// How the FPGA code fails.
#pragma once

#include <ctrl/backend.hpp>

#include <fmt/core.h>

#include <utility>

namespace ctrl::fpga {

using backend::Error;

template <class... Values>
[[noreturn]] void fail(CtrlStatus status, fmt::format_string<Values...> format,
                       Values &&...values) {
    throw Error(status, fmt::format(format, std::forward<Values>(values)...));
}

// For a file, a name or an option that cannot be used.
template <class... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> format, Values &&...values) {
    fail(CTRL_ERROR_INVALID, format, std::forward<Values>(values)...);
}

// Runs `body`, and puts `context` before the text of its error.
template <class Body>
decltype(auto) within(std::string_view context, Body &&body) {
    try {
        return body();
    } catch (const Error &error) {
        fail(error.status(), "{}: {}", context, error.what());
    }
}

} // namespace ctrl::fpga
