#include "streams/declarations.hpp"

#include "common/declared_names.hpp"
#include "dynamic/source_text.hpp"

#include <fmt/core.h>

#include <map>
#include <utility>

namespace ctrl::streams {
namespace {

using namespace common;

void add_names(Names &names, std::string_view text) {
    for (const Token &token : tokenize(text))
        if (token.is_name())
            names.insert(token.text);
}

Names names_in(std::span<const Operator> operators) {
    Names names;
    for (const Operator &op : operators) {
        for (const std::string *text : {&op.compute, &op.begin, &op.end, &op.key, &op.value,
                                        &op.in.name, &op.out.name, &op.value_type.name})
            add_names(names, *text);
        for (const State &state : op.states)
            add_names(names, state.type.name);
    }
    return names;
}

// C++ has a typedef for each tag, and the names of <cstdint> and <cmath> in std.
std::string as_c(Tokens tokens) {
    std::string tags;
    for (std::size_t i = 0; i < tokens.size(); i++) {
        if (is_one_of(tokens[i].text, {"struct", "union"}) && text_at(tokens, i + 2) == "{" &&
            text_at(tokens, i - 1) != "typedef")
            tags += fmt::format("typedef {0} {1} {1}; ", tokens[i].text, tokens[i + 1].text);
        if (matches(tokens, i, {"std", ":", ":"}))
            tokens[i].text = tokens[i + 1].text = tokens[i + 2].text = "";
    }
    return tags + join(tokens);
}

} // namespace

std::string declarations_for(std::span<const Operator> operators, const CtrlPipeline &given) {
    Names used = names_in(operators);
    const std::string source = given.source ? given.source : "";
    add_names(used, source);

    std::map<int, std::string> taken; // in the file's order
    for (std::size_t before = 1; std::exchange(before, taken.size()) != taken.size();) {
        for (const CtrlDeclaration *one = given.declarations; one; one = one->next) {
            if (!one->text || taken.contains(one->order))
                continue;
            const Tokens tokens = tokenize(one->text);
            if (std::ranges::none_of(declared_names(tokens),
                                     [&](const std::string &name) { return used.contains(name); }))
                continue;
            add_names(used, one->text);
            taken[one->order] = dynamic::line_directive(one->site) +
                                (one->is_function ? "static inline " : "") +
                                (given.cplusplus ? as_c(tokens) : one->text);
        }
    }

    std::string text;
    for (const auto &[order, declaration] : taken)
        text += declaration;
    const std::string file = fmt::format("<source of {}>", given.name);
    return text + dynamic::line_directive({file.c_str(), 1}) +
           source.substr(source.starts_with("\xef\xbb\xbf") ? 3 : 0) + "\n\n";
}

} // namespace ctrl::streams
