// What the readers of both formats do with text.
#pragma once

#include "run/table.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>

namespace ctrl::cli {

// Memory grows with what a file holds, not with what it says.
inline constexpr std::size_t piece_size = 1 << 20;
inline constexpr auto nowhere = std::string_view::npos;

inline std::string_view trimmed(std::string_view text, std::string_view waste) {
    // The string's own searches would call memchr for each character.
    const auto is_waste = [&](char c) { return std::ranges::find(waste, c) != waste.end(); };
    while (!text.empty() && is_waste(text.front()))
        text.remove_prefix(1);
    while (!text.empty() && is_waste(text.back()))
        text.remove_suffix(1);
    return text;
}

template <class T>
bool parse(std::string_view text, T &value) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && end == text.end();
}

// The pieces between separators that are outside quotes.
inline void split(std::string_view text, char separator, std::vector<std::string_view> &pieces) {
    pieces.clear();
    bool quoted = false;
    for (std::size_t begin = 0, at = 0; at <= text.size(); at++) {
        if (at == text.size() || (text[at] == separator && !quoted)) {
            pieces.push_back(trimmed(text.substr(begin, at - begin), " \t\"'"));
            begin = at + 1;
        } else if (text[at] == '"') {
            quoted = !quoted;
        }
    }
}

inline std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    split(text, separator, pieces);
    return pieces;
}

inline std::string read_bytes(std::istream &file, std::size_t most) {
    std::string text;
    while (file && text.size() < most) {
        const std::size_t size = text.size(), more = std::min(most - size, piece_size);
        text.resize(size + more);
        text.resize(size + file.read(&text[size], static_cast<std::streamsize>(more)).gcount());
    }
    if (file.bad())
        refuse("it cannot be read: {}", std::strerror(errno));
    return text;
}

} // namespace ctrl::cli
