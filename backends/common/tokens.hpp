// Preprocessed C or C++ text, cut into as much of its tokens as assembling a source needs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace ctrl::common {

struct Token {
    // A symbol is one character, so `::` is two tokens with no space between them.
    enum class Kind { name, number, quoted, symbol };

    Kind kind;
    std::string space; // what stood before it
    std::string text;

    [[nodiscard]] bool is_name() const { return kind == Kind::name; }
};

using Tokens = std::vector<Token>;

Tokens tokenize(std::string_view text);
std::string join(const Tokens &tokens);

// The text of a token, or "" outside the list. Index 0 - 1 is outside it.
std::string_view text_at(const Tokens &tokens, std::size_t index);

// Whether the tokens from `index` on begin with these.
bool matches(const Tokens &tokens, std::size_t index,
             std::initializer_list<std::string_view> texts);

// The index of the bracket that closes the one at `open`, or of the last token if none does.
std::size_t closing(const Tokens &tokens, std::size_t open);

// A string literal that holds exactly `text`.
std::string quote(std::string_view text);

inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> texts) {
    return std::find(texts.begin(), texts.end(), text) != texts.end();
}

} // namespace ctrl::common
