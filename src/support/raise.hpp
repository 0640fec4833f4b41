// Errors inside the library and its plugins are exceptions.
#pragma once

#include <ctrl/backend.hpp>

#include <fmt/core.h>

#include <string_view>

namespace ctrl {

using backend::Error;

template <class... Args>
[[noreturn, gnu::cold]] void raise(CtrlStatus status, fmt::format_string<Args...> format,
                                   Args &&...args) {
    throw Error(status, fmt::format(format, std::forward<Args>(args)...));
}

// Returns step(). An error of it is said to be about, say, "argument 'a'".
template <class Step>
decltype(auto) about(const char *what, std::string_view name, Step &&step) {
    try {
        return step();
    } catch (const Error &error) {
        raise(error.status(), "{} '{}': {}", what, name, error.what());
    }
}

} // namespace ctrl
