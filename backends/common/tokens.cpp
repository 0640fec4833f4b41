#include "common/tokens.hpp"

#include <fmt/core.h>

namespace ctrl::common {
namespace {

// <cctype> would depend on the user's locale.
bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_name_part(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
           c == '$' || static_cast<unsigned char>(c) >= 0x80;
}

std::size_t name_length(std::string_view text) {
    return std::find_if_not(text.begin(), text.end(), is_name_part) - text.begin();
}

std::size_t number_length(std::string_view text) {
    std::size_t length = 1;
    for (; length < text.size(); length++) {
        const char c = text[length];
        const bool exponent_sign =
            (c == '+' || c == '-') && is_one_of(text.substr(length - 1, 1), {"e", "E", "p", "P"});
        if (!is_name_part(c) && c != '.' && c != '\'' && !exponent_sign)
            break;
    }
    return length;
}

std::size_t quoted_length(std::string_view text) {
    std::size_t end = 1;
    while (end < text.size() && text[end] != text[0])
        end += text[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text.size());
}

std::pair<Token::Kind, std::size_t> first_token(std::string_view text) {
    if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1])))
        return {Token::Kind::number, number_length(text)};
    if (is_name_part(text[0]))
        return {Token::Kind::name, name_length(text)};
    if (text[0] == '"' || text[0] == '\'')
        return {Token::Kind::quoted, quoted_length(text)};
    return {Token::Kind::symbol, 1};
}

} // namespace

Tokens tokenize(std::string_view text) {
    Tokens tokens;
    while (true) {
        const std::size_t start = text.find_first_not_of(" \t\r\n");
        if (start == std::string_view::npos)
            return tokens;
        const auto [kind, length] = first_token(text.substr(start));
        tokens.push_back(
            {kind, std::string(text.substr(0, start)), std::string(text.substr(start, length))});
        text.remove_prefix(start + length);
    }
}

std::string join(const Tokens &tokens) {
    std::string text;
    for (const Token &token : tokens)
        text.append(token.space).append(token.text);
    return text;
}

std::string_view text_at(const Tokens &tokens, std::size_t index) {
    return index < tokens.size() ? std::string_view(tokens[index].text) : std::string_view();
}

bool matches(const Tokens &tokens, std::size_t index,
             std::initializer_list<std::string_view> texts) {
    for (const std::string_view text : texts)
        if (text_at(tokens, index++) != text)
            return false;
    return true;
}

std::size_t closing(const Tokens &tokens, std::size_t open) {
    int depth = 0;
    for (std::size_t i = open; i < tokens.size(); i++) {
        if (is_one_of(tokens[i].text, {"(", "[", "{"}))
            depth++;
        else if (is_one_of(tokens[i].text, {")", "]", "}"}) && --depth == 0)
            return i;
    }
    return tokens.size() - 1;
}

std::string quote(std::string_view text) {
    std::string literal = "\"";
    for (const char c : text) {
        if (c == '"' || c == '\\' || c == '?') // two question marks could begin a trigraph
            literal += {'\\', c};
        else if (static_cast<unsigned char>(c) < ' ')
            literal += fmt::format("\\{:03o}", static_cast<int>(c));
        else
            literal += c;
    }
    return literal + '"';
}

} // namespace ctrl::common
