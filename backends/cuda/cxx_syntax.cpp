#include "cuda/cxx_syntax.hpp"

#include "common/declared_names.hpp"

namespace ctrl::cuda {
namespace {

using common::closing;
using common::is_one_of;
using common::text_at;
using common::Tokens;

// (Point){1, 2}. Not an array, since in C++ it would not outlive the expression.
bool is_compound_literal(const Tokens &tokens, std::size_t open, std::size_t close) {
    if (open == 0 || text_at(tokens, close + 1) != "{" || tokens[open - 1].text == "]" ||
        (tokens[open - 1].is_name() && !is_one_of(tokens[open - 1].text, {"return", "else"})))
        return false;
    std::size_t name = open + 1;
    while (is_one_of(text_at(tokens, name), {"const", "struct", "union"}))
        name++;
    return name + 1 == close && tokens[name].is_name();
}

// ({ statements; value; }). Not with a return, which in a lambda would leave only that.
bool is_statement_expression(const Tokens &tokens, std::size_t open, std::size_t close) {
    return text_at(tokens, open + 1) == "{" &&
           common::matches(tokens, close - 2, {";", "}", ")"}) &&
           std::none_of(&tokens[open], &tokens[close],
                        [](const common::Token &token) { return token.text == "return"; });
}

void make_lambda(Tokens &tokens, std::size_t open, std::size_t close) {
    std::size_t last_statement = open + 2;
    for (std::size_t i = last_statement; i < close - 2; i++) {
        const bool block =
            tokens[i].text == "{" && is_one_of(tokens[i - 1].text, {")", "else", ";", "{", "}"});
        if (is_one_of(tokens[i].text, {"(", "[", "{"}))
            i = closing(tokens, i);
        if (block || tokens[i].text == ";")
            last_statement = i + 1;
    }
    if (!is_one_of(tokens[last_statement].text, {"if", "else", "for", "while", "do", "switch"}))
        tokens[last_statement].space += " return ";
    tokens[open + 1].space += "[&]";
    tokens[close].space += "()";
}

} // namespace

std::string cxx_syntax(std::string_view text) {
    Tokens tokens = common::tokenize(text);
    // Backwards, so that a literal inside a statement expression no longer looks like a block.
    for (std::size_t open = tokens.size(); open-- > 0;) {
        if (tokens[open].text != "(")
            continue;
        const std::size_t close = closing(tokens, open);
        if (is_compound_literal(tokens, open, close)) {
            tokens[open].text = " ::ctrl_library::Unreferenced<";
            tokens[close].text = ">";
        } else if (is_statement_expression(tokens, open, close)) {
            make_lambda(tokens, open, close);
        }
    }
    return common::join(tokens);
}

} // namespace ctrl::cuda
