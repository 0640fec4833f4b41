#include "fpga/compiler/tile_uses.hpp"

namespace ctrl::fpga {
namespace {

using common::is_one_of;
using common::matches;
using common::text_at;
using common::Tokens;

// Adds what the member access whose dot is at `dot` reads.
void add_access(const Tokens &tokens, std::size_t dot, std::set<Field> &fields) {
    if (!matches(tokens, dot, {".", "view"}))
        return;
    const bool whole = text_at(tokens, dot + 2) != ".";
    for (const auto &[member, first] :
         {std::pair{"card", Field::card0}, {"stride", Field::stride0}}) {
        if (!whole && text_at(tokens, dot + 3) != member)
            continue;
        const std::string_view index = text_at(tokens, dot + 5);
        const bool literal = !whole && is_one_of(index, {"0", "1", "2", "3"}) &&
                             matches(tokens, dot + 4, {"[", index, "]"});
        for (int i = 0; i < CTRL_MAX_RANK; i++)
            if (!literal || index[0] == '0' + i)
                fields.insert(nth(first, i));
    }
}

// The dot after the name at `at` and the brackets around it, or 0 if the name is used whole.
std::size_t dot_after(const Tokens &tokens, std::size_t at) {
    std::size_t depth = 0;
    while (text_at(tokens, at - depth - 1) == "(" && text_at(tokens, at + depth + 1) == ")")
        depth++;
    const bool argument = depth > 0 && at > depth && tokens[at - depth - 1].is_name();
    return !argument && text_at(tokens, at + depth + 1) == "." ? at + depth + 1 : 0;
}

} // namespace

std::set<Field> fields_used(std::string_view tile, const Tokens &body, const Tokens &helpers) {
    std::set<Field> fields;
    bool handed_on = false;
    for (std::size_t i = 0; i < body.size(); i++) {
        if (body[i].text != tile || text_at(body, i - 1) == "." ||
            text_at(body, i - 2) == "CTRL_INIT_KTILE")
            continue;
        if (const std::size_t dot = dot_after(body, i))
            add_access(body, dot, fields);
        else
            handed_on = true;
    }
    if (handed_on)
        for (const Tokens *tokens : {&body, &helpers})
            for (std::size_t i = 0; i < tokens->size(); i++)
                add_access(*tokens, i, fields);
    return fields;
}

} // namespace ctrl::fpga
