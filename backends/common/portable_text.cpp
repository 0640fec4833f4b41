#include "common/portable_text.hpp"

namespace ctrl::common {
namespace {

bool is_long_double(std::string_view number) {
    const bool hexadecimal = number.starts_with("0x") || number.starts_with("0X");
    return (number.ends_with('L') || number.ends_with('l')) &&
           number.find_first_of(hexadecimal ? "pP" : ".eE") != std::string_view::npos;
}

// Whether the token at `index` is the `data` in the expansion of a hit().
bool is_hit(const Tokens &tokens, std::size_t index) {
    return matches(tokens, index, {"data", "[", "(", "(", "void", ")"});
}

} // namespace

Tokens portable_text(std::string_view text, std::span<const std::string_view> reserved) {
    const Tokens tokens = tokenize(text);
    Tokens result;
    std::vector<bool> subscripts; // for each open one, whether it is a hit()'s
    for (std::size_t i = 0; i < tokens.size(); i++) {
        Token token = tokens[i];
        if (is_one_of(token.text, {"ctrl_closed", "ctrl_take"})) {
            token = {Token::Kind::number, token.space, "0"};
            i = closing(tokens, i + 1);
        } else if (matches(tokens, i, {"ctrl_checking", "(", ")", "?", "ctrl_check_hit"})) {
            i = closing(tokens, i + 5) + 1;
            continue;
        } else if (matches(tokens, i, {"(", "(", "void", "*", ")", "0", ")"})) {
            token.text = "(CTRL_DEVICE_NULL)";
            i = closing(tokens, i);
        } else if (token.text == "[") {
            subscripts.push_back(is_hit(tokens, i - 1));
        } else if (token.text == "]" && !subscripts.empty()) {
            subscripts.pop_back();
        } else if (matches(tokens, i - 2, {"view", ".", "last"})) {
            if (!subscripts.empty() && subscripts.back())
                token.text = "last_data";
        } else if (token.kind == Token::Kind::number && is_long_double(token.text)) {
            token.text.pop_back();
        } else if (std::find(reserved.begin(), reserved.end(), token.text) != reserved.end()) {
            token.text.insert(0, "ctrl_name_");
        }
        result.push_back(std::move(token));
    }
    return result;
}

bool takes_tile_addresses(const Tokens &tokens) {
    for (std::size_t i = 0; i < tokens.size(); i++) {
        if (matches(tokens, i, {".", "data"}) && !is_hit(tokens, i + 1))
            return true;
        if (matches(tokens, i, {"&", "("}) && text_at(tokens, i - 1) != "&")
            for (std::size_t open = i + 1; text_at(tokens, open) == "("; open++)
                if (is_hit(tokens, closing(tokens, open) + 2))
                    return true;
    }
    return false;
}

} // namespace ctrl::common
