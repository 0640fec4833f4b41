#pragma once

#include <string>
#include <string_view>

namespace bench {

// A piece of an input file, made short and printable for an error message.
inline std::string quote(std::string_view text) {
    constexpr size_t most = 40;
    std::string quoted = "'";
    for (const char c : text.substr(0, most))
        quoted += c == '\t' ? ' ' : c >= ' ' && c <= '~' ? c : '?';
    return quoted + (text.size() > most ? "...'" : "'");
}

} // namespace bench
