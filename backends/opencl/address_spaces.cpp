#include "opencl/address_spaces.hpp"

#include "common/declared_names.hpp"

#include <map>
#include <optional>

namespace ctrl::opencl {
namespace {

using namespace common;

// Each is the letter that it adds to a helper's name.
enum class Space : char { own = 'p', global = 'g', local = 'l', constant = 'c' };
using Guess = std::optional<Space>;

// What a function's names point to, or lie in.
struct Scope {
    std::map<std::string, Space> spaces;
    Names tiles;
};

void qualify(Token &first_of_type, Space space) {
    if (space != Space::own)
        first_of_type.space += space == Space::global  ? " __global "
                               : space == Space::local ? " __local "
                                                       : " __constant ";
}

// Ends a declaration before its declarator at `part`, and repeats the type from `first` to `end`.
void declare_anew(Tokens &tokens, std::size_t first, std::size_t end, std::size_t part,
                  Space space) {
    tokens[part - 1].text.assign(1, ';');
    qualify(tokens[part], space);
    for (std::size_t i = first; i < end; i++)
        tokens[part].space.append(1, ' ').append(tokens[i].text).append(1, ' ');
}

// The space that one of the words from `first` to `end` names.
Guess written_space(const Tokens &tokens, std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; i++) {
        if (is_one_of(tokens[i].text, {"CTRL_LOCAL", "__local", "local"}))
            return Space::local;
        if (is_one_of(tokens[i].text, {"__global", "global"}))
            return Space::global;
        if (is_one_of(tokens[i].text, {"__constant", "constant"}))
            return Space::constant;
        if (is_one_of(tokens[i].text, {"__private", "private"}))
            return Space::own;
    }
    return {};
}

bool opens(std::string_view text) {
    return is_one_of(text, {"(", "[", "{"});
}

// The first comma, semicolon or closing bracket from `i` on that is not inside brackets.
std::size_t end_of_expression(const Tokens &tokens, std::size_t i) {
    for (; i < tokens.size() && !is_one_of(tokens[i].text, {",", ";", ")", "]", "}"}); i++)
        if (opens(tokens[i].text))
            i = closing(tokens, i);
    return i;
}

// Where each of the comma-separated parts from `i` on begins.
std::vector<std::size_t> parts_from(const Tokens &tokens, std::size_t i) {
    std::vector<std::size_t> starts{i};
    while (text_at(tokens, i = end_of_expression(tokens, i)) == ",")
        starts.push_back(++i);
    return starts;
}

// The bracket that opens a function's parameters: the last before its body.
std::size_t parameter_list(const Tokens &function) {
    std::size_t open = 0;
    for (std::size_t i = 0; i < function.size() && function[i].text != "{"; i++)
        if (function[i].text == "(")
            i = closing(function, open = i);
    return open;
}

struct Declarator {
    std::size_t name; // or where it would stand
    bool pointer = false, array = false;
};

Declarator read_declarator(const Tokens &tokens, std::size_t i) {
    Declarator result{i};
    if (matches(tokens, i, {"(", "*"}) && text_at(tokens, closing(tokens, i) + 1) == "[")
        i++;
    for (; is_one_of(text_at(tokens, i), {"*", "const", "restrict", "__restrict", "__restrict__"});
         i++)
        result.pointer |= tokens[i].text == "*";
    result.name = i;
    result.array = text_at(tokens, i + 1) == "[";
    return result;
}

class Inference {
  public:
    void run(Tokens &declarations, const Tokens &parameters, Tokens &body) {
        read(declarations);
        Scope scope = file_;
        Tokens head = parameters;
        scan(head, 0, scope);
        scan(body, 0, scope);
        for (const auto &[name, helper] : helpers_)
            for (const auto &[spaces, instance] : helper.instances)
                declarations[helper.place].text += "CTRL_DEVICE_FUNCTION" + instance.text + ' ';
    }

  private:
    struct Instance {
        std::string name, text;
        Guess result;
    };

    struct Helper {
        Tokens tokens;
        std::size_t place; // of the empty token that it has left among the declarations
        std::size_t open;  // of its parameter list
        std::map<std::string, Instance> instances;
    };

    // Takes the helpers out, notes the types, and puts the constants in constant memory.
    void read(Tokens &declarations) {
        Tokens kept;
        for (std::size_t i = 0; i < declarations.size(); i++) {
            kept.push_back(declarations[i]);
            if (declarations[i].text != "CTRL_DEVICE_FUNCTION")
                continue;
            std::size_t brace = i;
            while (brace + 1 < declarations.size() && declarations[brace].text != "{")
                brace++;
            const std::size_t end = closing(declarations, brace);
            Helper helper{{&declarations[i] + 1, &declarations[end] + 1}, kept.size() - 1, 1, {}};
            helper.open = parameter_list(helper.tokens);
            kept.back().text.clear();
            const std::string name(text_at(helper.tokens, helper.open - 1));
            if (!helpers_.emplace(name, helper).second) // an overload, for the compiler to refuse
                kept.back().text = join(helper.tokens);
            i = end;
        }
        declarations = std::move(kept);
        read_file_scope(declarations);
    }

    void read_file_scope(Tokens &tokens) {
        for (std::size_t i = 0; i < tokens.size(); i++) {
            const bool starts =
                i == 0 || tokens[i - 1].text == ";" || tokens[i - 1].kind == Token::Kind::quoted;
            if (starts && is_one_of(tokens[i].text, {"typedef", "const"})) {
                const std::size_t end = end_of_expression(tokens, parts_from(tokens, i).back());
                Tokens statement(&tokens[i], tokens.data() + std::min(end + 1, tokens.size()));
                for (const std::string &name : declared_names(statement)) {
                    if (tokens[i].text == "typedef")
                        types_.insert(name);
                    else
                        file_.spaces[name] = Space::constant;
                }
                if (tokens[i].text == "const")
                    qualify(tokens[i], Space::constant);
            } else if (opens(tokens[i].text)) {
                i = closing(tokens, i);
            }
        }
    }

    static bool is_tile_type(std::string_view name) {
        return name.starts_with("HitTile_") || name.starts_with("KHitTile_");
    }

    // Past the words of the type that begins at `i`; `i` if none does.
    [[nodiscard]] std::size_t end_of_type(const Tokens &tokens, std::size_t i) const {
        for (; i < tokens.size() && tokens[i].is_name(); i++) {
            const std::string &word = tokens[i].text;
            if (!is_builtin_type_word(word) && !is_tile_type(word) && !types_.contains(word) &&
                !written_space(tokens, i, i + 1) &&
                !is_one_of(word, {"uchar", "ushort", "uint", "ulong"}) &&
                !is_one_of(text_at(tokens, i - 1), {"struct", "union", "enum"}))
                break;
        }
        return i;
    }

    // Qualifies each pointer type from `i` on, and renames each call to a helper.
    void scan(Tokens &tokens, std::size_t i, Scope &scope) {
        for (; i < tokens.size(); i++) {
            if (const std::size_t end = end_of_type(tokens, i); end > i) {
                declare(tokens, i, end, scope);
                i = end - 1;
            } else if (const Instance *callee = call_at(tokens, i, scope)) {
                tokens[i].text = callee->name;
            }
        }
    }

    // A declaration or a cast, whose type's words are those from `first` to `end`.
    void declare(Tokens &tokens, std::size_t first, std::size_t end, Scope &scope) {
        const Declarator head = read_declarator(tokens, end);
        if (text_at(tokens, head.name) == ")") {
            if (head.pointer && text_at(tokens, first - 1) == "(" &&
                !written_space(tokens, first, end))
                qualify(tokens[first],
                        guess(tokens, closing(tokens, first - 1) + 1, scope).value_or(Space::own));
            return;
        }
        const Guess written = written_space(tokens, first, end);
        const Space first_space = written ? *written
                                  : head.pointer
                                      ? first_target(tokens, head.name, scope).value_or(Space::own)
                                      : Space::own;
        if (!written)
            qualify(tokens[first], first_space);
        // The head of a `for` has room for one declaration only.
        const bool may_split = !written && text_at(tokens, first - 1) != "(";
        Space space = first_space, last_pointer = first_space;
        for (const std::size_t part : parts_from(tokens, end)) {
            if (part != end && end_of_type(tokens, part) > part)
                break; // the next parameter of a list
            const Declarator declarator = read_declarator(tokens, part);
            if (may_split && part != end && declarator.name < tokens.size()) {
                const Space needed =
                    declarator.pointer
                        ? first_target(tokens, declarator.name, scope).value_or(last_pointer)
                        : Space::own;
                if (declarator.pointer)
                    last_pointer = needed;
                if (needed != space)
                    declare_anew(tokens, first, end, part, space = needed);
            }
            const std::string name(text_at(tokens, declarator.name));
            if (is_tile_type(tokens[end - 1].text))
                scope.tiles.insert(name);
            if (written || declarator.pointer || declarator.array)
                scope.spaces[name] = space;
            else
                scope.spaces.erase(name);
        }
    }

    // The space of the first address that is given to the pointer declared at `name`.
    Guess first_target(const Tokens &tokens, std::size_t name, const Scope &scope) {
        for (std::size_t i = name; i < tokens.size(); i++) {
            if (tokens[i].text != tokens[name].text ||
                (i != name && is_one_of(tokens[i - 1].text, {"*", ".", ">"})))
                continue;
            std::size_t next = i + 1;
            while (i == name && is_one_of(text_at(tokens, next), {")", "["}))
                next = (tokens[next].text == "[" ? closing(tokens, next) : next) + 1;
            if (text_at(tokens, next) != "=" || text_at(tokens, next + 1) == "=")
                continue;
            if (const Guess space = guess(tokens, next + 1, scope))
                return space;
            if (text_at(tokens, next + 1) == "&" && text_at(tokens, next + 3) != "[")
                return Space::own;
        }
        return {};
    }

    // Where the expression at `i` points. A bare pointer wins over one that is subscripted or in
    // brackets, which may only be giving an offset.
    Guess guess(const Tokens &tokens, std::size_t i, const Scope &scope) {
        Guess bare, other;
        for (const std::size_t end = end_of_expression(tokens, i); i < end; i++) {
            const std::string &text = tokens[i].text;
            Guess found;
            bool is_bare = text_at(tokens, i + 1) != "[";
            if (text == "?") {
                bare = other = {};
            } else if (text == "(" || text == "{") {
                for (const std::size_t part : parts_from(tokens, i + 1))
                    if (const Guess inner = guess(tokens, part, scope))
                        found = inner;
                is_bare = false;
            } else if (const Instance *callee = call_at(tokens, i, scope)) {
                found = callee->result;
                i++;
            } else if (tokens[i].is_name() && text_at(tokens, i + 1) == "(") {
                i++;
            } else {
                found = space_of_name(tokens, i, scope);
            }
            if (Guess &best = is_bare ? bare : other; !best)
                best = found;
            if (opens(tokens[i].text))
                i = closing(tokens, i);
        }
        return bare ? bare : other;
    }

    static Guess space_of_name(const Tokens &tokens, std::size_t i, const Scope &scope) {
        if (tokens[i].text.starts_with('"'))
            return Space::constant;
        if (text_at(tokens, i - 1) == "." || matches(tokens, i - 2, {"-", ">"})) {
            const std::string_view owner = text_at(tokens, i - 2);
            const bool of_tile = is_one_of(tokens[i].text, {"data", "ctrl_source"}) &&
                                 (owner == ")" || scope.tiles.contains(owner));
            return of_tile ? Guess(Space::global) : Guess();
        }
        const auto known = scope.spaces.find(tokens[i].text);
        return known == scope.spaces.end() ? Guess() : known->second;
    }

    // The instance of the helper that is called at `i`, if one is.
    const Instance *call_at(const Tokens &tokens, std::size_t i, const Scope &scope) {
        const auto named = helpers_.find(tokens[i].text);
        if (named == helpers_.end() || text_at(tokens, i + 1) != "(")
            return nullptr;
        Helper &helper = named->second;
        Tokens text = helper.tokens;
        Scope inner = file_;
        std::string spaces;
        const auto arguments = parts_from(tokens, i + 2);
        const auto parameters = parts_from(text, helper.open + 1);
        for (std::size_t k = 0; k < std::min(arguments.size(), parameters.size()); k++) {
            const std::size_t end = end_of_type(text, parameters[k]);
            const Declarator declarator = read_declarator(text, end);
            const std::string name(text_at(text, declarator.name));
            if (is_tile_type(text_at(text, end - 1))) {
                inner.tiles.insert(name);
            } else if (declarator.pointer || declarator.array) {
                const Space space = guess(tokens, arguments[k], scope).value_or(Space::own);
                qualify(text[parameters[k]], inner.spaces[name] = space);
                spaces += static_cast<char>(space);
            }
        }

        const auto [entry, is_new] = helper.instances.try_emplace(spaces);
        Instance &instance = entry->second;
        if (is_new) {
            instance.name = spaces.empty() ? named->first : named->first + "_ctrl_" + spaces;
            text[helper.open - 1].text = instance.name;
            instance.result = write_body(text, helper.open, inner);
            instance.text = join(text);
        }
        return &instance;
    }

    // Returns where the helper's result points.
    Guess write_body(Tokens &tokens, std::size_t open, Scope &scope) {
        const Tokens written = tokens;
        scan(tokens, closing(tokens, open), scope);
        if (text_at(tokens, open - 2) != "*")
            return {};
        for (std::size_t i = open; i < written.size(); i++)
            if (written[i].text == "return")
                if (const Guess result = guess(written, i + 1, scope)) {
                    qualify(tokens[0], *result);
                    return result;
                }
        return {};
    }

    std::map<std::string, Helper> helpers_;
    Names types_;
    Scope file_;
};

} // namespace

void add_address_spaces(Tokens &declarations, const Tokens &parameters, Tokens &body) {
    Inference().run(declarations, parameters, body);
}

} // namespace ctrl::opencl
