// How the FPGA code fails.
#pragma once

#include "support/raise.hpp"

#include <utility>

namespace ctrl::fpga {

using backend::Error;

// For a file, a name or an option that cannot be used.
template <class... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> format, Values &&...values) {
    raise(CTRL_ERROR_INVALID, format, std::forward<Values>(values)...);
}

// Runs `body`, and puts `context` before the text of its error.
template <class Body>
decltype(auto) within(std::string_view context, Body &&body) {
    try {
        return body();
    } catch (const Error &error) {
        raise(error.status(), "{}: {}", context, error.what());
    }
}

} // namespace ctrl::fpga
