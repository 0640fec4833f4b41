#include "check/instrument.hpp"

#include "common/tokens.hpp"
#include "dynamic/source_text.hpp"

#include <fmt/core.h>

namespace ctrl::checker {
namespace {

using common::closing;
using common::is_one_of;
using common::matches;
using common::text_at;
using common::Tokens;

// Whether the bracket at `open` surely only groups, and belongs to no call or statement.
bool only_groups(const Tokens &tokens, std::size_t open) {
    const common::Token &before = tokens[open - 1];
    if (before.is_name())
        return is_one_of(before.text, {"else", "do"});
    if (before.text != ")")
        return !is_one_of(before.text, {"]", ">"});
    for (std::size_t at = open; at-- > 0;)
        if (is_one_of(tokens[at].text, {"if", "for", "while"}) &&
            closing(tokens, at + 1) == open - 1)
            return true;
    return false;
}

// In `i+++x` the increment is i's.
bool follows_increment(const Tokens &tokens, std::size_t at) {
    const auto is_pair = [&](std::size_t second) {
        return is_one_of(text_at(tokens, second), {"+", "-"}) && tokens[second].space.empty() &&
               text_at(tokens, second - 1) == tokens[second].text;
    };
    return is_pair(at - 1) && !is_pair(at - 2);
}

// Whether the element in these brackets, or a member of it, is surely assigned. Past a subscript or
// an indirection it may be other memory that is.
bool is_written(const Tokens &tokens, std::size_t open, std::size_t close) {
    for (;;) {
        if (text_at(tokens, close + 1) == ".") {
            close += 2;
        } else if (open > 1 && tokens[open - 1].text == "(" && text_at(tokens, close + 1) == ")" &&
                   only_groups(tokens, open - 1)) {
            open--;
            close++;
        } else {
            break;
        }
    }
    if (is_one_of(text_at(tokens, close + 1), {"[", "("}) || matches(tokens, close + 1, {"-", ">"}))
        return false;
    return follows_increment(tokens, open) ||
           (dynamic::assigns(tokens, close) && text_at(tokens, open - 1) != "*");
}

// The first `name` among the tokens that a bracket holds directly, or its end.
std::size_t find_inside(const Tokens &tokens, std::size_t open, std::string_view name) {
    const std::size_t close = closing(tokens, open);
    std::size_t at = open + 1;
    for (; at < close && tokens[at].text != name; at++)
        if (is_one_of(tokens[at].text, {"(", "[", "{"}))
            at = closing(tokens, at);
    return at;
}

// A kernel from text has no ctrl_take, and keeps its lines instead.
std::string site_of(const Tokens &tokens, std::size_t guard) {
    const std::size_t take = find_inside(tokens, guard, "ctrl_take");
    if (tokens[take].text != "ctrl_take")
        return "__FILE__, __LINE__";
    const std::size_t end = closing(tokens, take + 1);
    return fmt::format("{}, {}", tokens[end - 3].text, tokens[end - 1].text);
}

} // namespace

// hit(t, ...) is ((t).data[((void)(guard), ctrl_offset((t).view.last, terms))]).
std::string instrument(std::string_view text) {
    const Tokens tokens = common::tokenize(text);
    Tokens result = tokens;
    std::vector<std::size_t> opened;
    for (std::size_t i = 0; i < tokens.size(); i++) {
        if (tokens[i].text == "(")
            opened.push_back(i);
        else if (tokens[i].text == ")" && !opened.empty())
            opened.pop_back();
        if (opened.empty() || !matches(tokens, i, {"[", "(", "(", "void", ")", "(", "ctrl_closed"}))
            continue;
        const std::size_t offset = find_inside(tokens, i + 1, "ctrl_offset");
        if (tokens[offset].text != "ctrl_offset")
            continue; // a subscript that begins with hit_tileData

        int count = 0;
        for (std::size_t term = find_inside(tokens, offset + 1, "ctrl_scale");
             text_at(tokens, term) == "ctrl_scale"; term = closing(tokens, term + 1) + 2) {
            result[term - 1].text = ",";
            result[term].text = "CTRL_INDEX";
            count++;
        }
        result[offset].text = "CTRL_HIT";
        result[offset + 1].text =
            fmt::format("({}, {:d}, {}, ", site_of(tokens, i + 5),
                        is_written(tokens, opened.back(), closing(tokens, i) + 1), count);
    }
    return common::join(result);
}

} // namespace ctrl::checker
