#include "code_metrics.hpp"

#include <common/tokens.hpp>

#include <cmath>
#include <set>
#include <sstream>

namespace bench {
namespace {

using namespace ctrl::common;

std::string without_comments(std::string_view text) {
    std::string code;
    for (size_t i = 0; i < text.size();) {
        const std::string_view rest = text.substr(i);
        size_t length = 1;
        if (rest.starts_with("//")) {
            length = std::min(rest.find('\n'), rest.size());
        } else if (rest.starts_with("/*")) {
            length = std::min(rest.find("*/"), rest.size()) + 2;
            code.append(std::ranges::count(rest.substr(0, length), '\n'), '\n') += ' ';
        } else {
            if (rest[0] == '"' || rest[0] == '\'')
                length = tokenize(rest.substr(0, rest.find('\n')))[0].text.size();
            code += rest.substr(0, length);
        }
        i += length;
    }
    return code;
}

// Joins the characters of an operator, and drops the backslash that continues a macro.
Tokens tokens_of(std::string_view line) {
    Tokens tokens;
    for (Token &token : tokenize(line)) {
        if (!tokens.empty() && token.space.empty() &&
            is_one_of(tokens.back().text + token.text,
                      {"::", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=",  "&&", "||",
                       "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "..", "...", "##"}))
            tokens.back().text += token.text;
        else if (token.text != "\\")
            tokens.push_back(std::move(token));
    }
    return tokens;
}

bool is_scaffolding(const Tokens &line) {
    return line.empty() || matches(line, 0, {"#", "pragma", "once"}) ||
           (matches(line, 0, {"#", "define"}) && line.size() == 3) ||
           (line[0].text == "#" && is_one_of(text_at(line, 1), {"include", "ifndef", "endif"}));
}

bool is_operator(const Token &token) {
    return token.kind == Token::Kind::symbol ||
           is_one_of(token.text,
                     {"auto",   "bool",   "break",     "case",     "catch",    "char",   "class",
                      "const",  "double", "constexpr", "continue", "delete",   "do",     "else",
                      "enum",   "float",  "for",       "if",       "inline",   "int",    "private",
                      "public", "return", "sizeof",    "static",   "struct",   "switch", "template",
                      "throw",  "try",    "typedef",   "using",    "unsigned", "void",   "while"});
}

} // namespace

CodeMetrics measure_code(std::string_view text) {
    CodeMetrics metrics;
    std::set<std::string> operators, operands;
    int operand_uses = 0;
    std::istringstream lines(without_comments(text));
    for (std::string text_of_line; std::getline(lines, text_of_line);) {
        const Tokens line = tokens_of(text_of_line);
        if (is_scaffolding(line))
            continue;
        metrics.lines++;
        for (const Token &token : line) {
            metrics.tokens++;
            metrics.complexity +=
                is_one_of(token.text, {"if", "for", "while", "case", "catch", "?", "&&", "||"}) &&
                line[0].text != "#";
            operand_uses += !is_operator(token);
            (is_operator(token) ? operators : operands).insert(token.text);
        }
    }
    if (!operands.empty()) {
        const double volume = metrics.tokens * std::log2(operators.size() + operands.size());
        metrics.effort = volume * operators.size() / 2 * operand_uses / operands.size();
    }
    return metrics;
}

} // namespace bench
