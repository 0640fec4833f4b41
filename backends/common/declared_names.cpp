#include "common/declared_names.hpp"

namespace ctrl::common {
namespace {

bool is_tag_word(std::string_view text) {
    return is_one_of(text, {"struct", "union", "enum", "class"});
}

// Tags and enumerators reach file scope from inside a struct too.
void add_tags_and_enumerators(const Tokens &tokens, Names &names) {
    bool enum_head = false;
    for (std::size_t i = 0; i < tokens.size(); i++) {
        const std::string &text = tokens[i].text;
        if (tokens[i].is_name() && is_tag_word(text_at(tokens, i - 1)) &&
            is_one_of(text_at(tokens, i + 1), {"{", ":"}))
            names.insert(text);

        if (text == "{" && enum_head)
            for (std::size_t j = i + 1, end = closing(tokens, i); j < end; j++)
                if (tokens[j].is_name() && is_one_of(tokens[j - 1].text, {"{", ","}))
                    names.insert(tokens[j].text);
        enum_head = text == "enum" || (enum_head && !is_one_of(text, {"{", ";", "=", ","}));
    }
}

// What follows the token at `index`, past any attributes.
std::string_view text_after(const Tokens &tokens, std::size_t index) {
    while (text_at(tokens, index + 1) == "__attribute__")
        index = closing(tokens, index + 2);
    return text_at(tokens, index + 1);
}

void add_declarators(const Tokens &tokens, Names &names) {
    bool initialiser = false;
    for (std::size_t i = 0; i < tokens.size(); i++) {
        const std::string &text = tokens[i].text;
        const bool pointer_declarator = matches(tokens, i, {"(", "*"}) && !initialiser;
        if (is_one_of(text, {"(", "[", "{"}) && !pointer_declarator)
            i = closing(tokens, i);
        else if (is_one_of(text, {"=", ",", ";"}))
            initialiser = text == "=";
        else if (text == "operator" ||
                 (tokens[i].is_name() && !initialiser &&
                  is_one_of(text_after(tokens, i), {";", ",", "=", "[", "(", ")", "{"})))
            names.insert(text);

        // No semicolon follows a function's body, and `operator==` begins no initialiser.
        if (text == "{")
            initialiser = false;
    }
}

} // namespace

Names declared_names(const Tokens &tokens) {
    Names names;
    add_tags_and_enumerators(tokens, names);
    add_declarators(tokens, names);
    std::erase_if(names, [](const std::string &name) {
        return is_builtin_type_word(name) ||
               is_one_of(name, {"__attribute__", "__typeof__", "alignas", "_Alignas", "decltype",
                                "static_assert", "_Static_assert"});
    });
    return names;
}

bool is_builtin_type_word(std::string_view name) {
    return is_tag_word(name) ||
           is_one_of(name, {"void",     "bool",      "_Bool",     "char",     "short",    "int",
                            "long",     "float",     "double",    "signed",   "unsigned", "const",
                            "volatile", "typedef",   "static",    "int8_t",   "int16_t",  "int32_t",
                            "int64_t",  "uint8_t",   "uint16_t",  "uint32_t", "uint64_t", "size_t",
                            "intptr_t", "uintptr_t", "ptrdiff_t", "CtrlIndex"});
}

} // namespace ctrl::common
