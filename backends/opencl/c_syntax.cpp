#include "opencl/c_syntax.hpp"

#include "common/declared_names.hpp"

#include <fmt/core.h>

namespace ctrl::opencl {
namespace {

using namespace common;

// static_cast<T>(x) becomes ((T)(x)).
void respell_cast(Tokens &tokens, std::size_t cast) {
    std::size_t end = cast;
    while (end < tokens.size() && !matches(tokens, end, {">", "("}))
        end++;
    if (end == tokens.size())
        return;
    tokens[closing(tokens, end + 1)].space += ")";
    tokens[cast].text.clear();
    tokens[cast + 1].space += "(";
    tokens[cast + 1].text = "(";
    tokens[end].text = ")";
}

} // namespace

void respell_c(Tokens &tokens) {
    for (std::size_t i = 0; i < tokens.size(); i++) {
        std::string &text = tokens[i].text;
        const std::string_view next = text_at(tokens, i + 1);
        if (text == "register" || (text == "static" && next == "const") ||
            (text == "long" && is_one_of(next, {"long", "double"})))
            text.clear();
        else if (tokens[i].kind == Token::Kind::number)
            if (const auto twice = std::min(text.find("ll"), text.find("LL")); twice < text.size())
                text.erase(twice, 1);
    }
    tokens = tokenize(join(tokens));
}

void respell_cplusplus(Tokens &tokens) {
    for (std::size_t i = 0; i < tokens.size(); i++) {
        std::string &text = tokens[i].text;
        if (matches(tokens, i, {"std", ":", ":"})) {
            text = tokens[i + 1].text = tokens[i + 2].text = "";
        } else if (text == "auto") {
            text = "__auto_type";
        } else if (text == "constexpr") {
            text = "const";
        } else if (is_one_of(text, {"nullptr", "__null"})) {
            text = "CTRL_DEVICE_NULL";
        } else if (text == "static_assert") {
            text = "_Static_assert";
        } else if (is_one_of(text, {"static_cast", "reinterpret_cast", "const_cast"})) {
            respell_cast(tokens, i);
        } else if (is_one_of(text, {"struct", "union", "enum"}) && text_at(tokens, i + 2) == "{" &&
                   text_at(tokens, closing(tokens, i + 2) + 1) == ";") {
            tokens[closing(tokens, i + 2) + 1].space +=
                fmt::format("; typedef {0} {1} {1}", text, tokens[i + 1].text);
        } else if (is_builtin_type_word(text) && text_at(tokens, i + 1) == "(" &&
                   text_at(tokens, i + 2) != "*") {
            text = fmt::format("({})", text);
        }
    }
    tokens = tokenize(join(tokens));
}

} // namespace ctrl::opencl
