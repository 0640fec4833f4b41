#include "common/device_source.hpp"

#include "common/portable_text.hpp"
#include "common/roles.hpp"
#include "support/raise.hpp"

#include <ctrl/backend.hpp>

#include <fmt/core.h>

#include <map>

namespace ctrl::common {
namespace {

std::string line_directive(CtrlSite site) {
    return fmt::format("#line {} {}\n", site.line, quote(site.file));
}

[[noreturn]] void refuse(CtrlSite site, std::string_view type, std::string_view cause) {
    raise(CTRL_ERROR_COMPILE, "{}:{}: the type {} {}", site.file, site.line, type, cause);
}

// The device's name for a type of this class and size; empty for one that is not arithmetic.
std::string arithmetic_name(const CtrlType &type) {
    switch (type.type_class) {
    case CTRL_CLASS_BOOL:
        return "bool";
    case CTRL_CLASS_SIGNED:
        return fmt::format("int{}_t", type.size * 8);
    case CTRL_CLASS_UNSIGNED:
        return fmt::format("uint{}_t", type.size * 8);
    case CTRL_CLASS_REAL:
        return type.size == sizeof(float) ? "float" : "double";
    default:
        return {};
    }
}

// Cuts text that has a comma before each part.
std::vector<Tokens> split_parameters(const Tokens &tokens) {
    std::vector<Tokens> parts;
    for (const Token &token : tokens) {
        if (token.text == ",")
            parts.emplace_back();
        else if (!parts.empty())
            parts.back().push_back(token);
    }
    return parts;
}

// One of the file's declarations.
struct Piece {
    const CtrlDeclaration *declaration;
    Tokens tokens; // its text, or the element type of a Ctrl_NewType
    Names declares;
    bool needed = false;
};

class Assembler {
  public:
    Assembler(const CtrlImplementation &implementation, std::span<const std::string_view> reserved)
        : implementation_(implementation), reserved_(reserved) {
        for (const auto *entry = *implementation.declarations; entry; entry = entry->next)
            if (entry->order < implementation.order)
                pieces_.emplace(entry->order, read(*entry));
        for (const auto &[order, piece] : pieces_)
            declared_.insert(piece.declares.begin(), piece.declares.end());
        for (const auto &[order, piece] : pieces_)
            if (piece.declaration->tile_type)
                note_alias(piece.tokens, *piece.declaration->tile_type);
    }

    DeviceSource assemble(const CtrlPrototype &prototype) && {
        const Tokens body = portable(implementation_.body);
        use(body);
        const std::string parameter_list = add_parameters(prototype);
        use_declarations();

        // The host's own typedefs are out of sight, and any declaration may depend on them.
        source_.declarations = line_directive(implementation_.site);
        for (const auto &[name, type] : aliases_)
            if (source_.names.contains(name))
                source_.declarations += fmt::format("typedef {} {}; ", type, name);
        source_.declarations += '\n';
        for (const auto &[order, piece] : pieces_)
            if (piece.needed)
                source_.declarations += line_directive(piece.declaration->site) + write(piece);
        source_.line = line_directive(implementation_.site);
        source_.declarations += source_.line + parameter_list;
        source_.body = join(body);
        return std::move(source_);
    }

  private:
    [[nodiscard]] Tokens portable(std::string_view text) const {
        return portable_text(text, reserved_);
    }

    [[nodiscard]] Piece read(const CtrlDeclaration &declaration) const {
        if (!declaration.tile_type) {
            Tokens tokens = portable(declaration.text);
            Names names = declared_names(tokens);
            return {&declaration, std::move(tokens), std::move(names)};
        }
        const std::string name = declaration.tile_type->name;
        return {&declaration, portable(name), {"HitTile_" + name, "KHitTile_" + name}};
    }

    // The name in a type's spelling that nothing declares to the device, or "".
    [[nodiscard]] std::string unknown_name(const Tokens &spelling) const {
        for (const Token &token : spelling)
            if (token.is_name() && token.text != "std" && !is_builtin_type_word(token.text) &&
                !declared_.contains(token.text))
                return token.text;
        return {};
    }

    void note_alias(const Tokens &spelling, const CtrlType &type) {
        const std::string name = unknown_name(spelling);
        const std::string meaning = arithmetic_name(type);
        const bool plain = std::none_of(spelling.begin(), spelling.end(), [](const Token &token) {
            return !token.is_name() || token.text == "enum" || token.text.starts_with("__");
        });
        if (plain && !name.empty() && !meaning.empty())
            aliases_.emplace(name, meaning);
    }

    // Text that fails to compile unless the device's type is as large as the host's.
    [[nodiscard]] std::string check_type(const Tokens &spelling, const CtrlType &type,
                                         CtrlSite site) const {
        if (!arithmetic_name(type).empty() && type.size > sizeof(double))
            refuse(site, type.name, "is wider than 64 bits, which no device supports");
        if (const std::string name = unknown_name(spelling);
            !name.empty() && !aliases_.contains(name))
            refuse(site, type.name,
                   "is unknown to the device: put its definition inside CTRL_DECLARE(...), "
                   "before the kernel");
        return fmt::format(
            "CTRL_DEVICE_ASSERT(sizeof({}) == {}, {}); ", join(spelling), type.size,
            quote(
                fmt::format("the size of {} differs between the host and the device", type.name)));
    }

    [[nodiscard]] std::string write(const Piece &piece) const {
        const CtrlDeclaration &declaration = *piece.declaration;
        if (const CtrlType *type = declaration.tile_type)
            return fmt::format("{}CTRL_DEVICE_TILE(HitTile_{}, {});\n",
                               check_type(piece.tokens, *type, declaration.site), type->name,
                               join(piece.tokens));
        return fmt::format("{}{}\n", declaration.is_function ? "CTRL_DEVICE_FUNCTION " : "",
                           join(piece.tokens));
    }

    // The types are the prototype's and the names the definition's. Returns the checks of the
    // values' types, and CTRL_DEVICE_PARAMETERS.
    std::string add_parameters(const CtrlPrototype &prototype) {
        std::vector<Tokens> written = split_parameters(portable(implementation_.parameters));
        written.resize(prototype.parameter_count);
        std::string checks, list;
        for (int i = 0; i < prototype.parameter_count; i++) {
            const CtrlParameter &parameter = prototype.parameters[i];
            std::string name;
            if (written[i].size() > 1 && !is_builtin_type_word(written[i].back().text)) {
                name = written[i].back().text;
                written[i].pop_back();
            }

            const bool value = parameter.role == CTRL_ROLE_INVAL;
            const Tokens type =
                portable(fmt::format("{}{}", value ? "" : "HitTile_", parameter.type.name));
            use(type);
            source_.parameters += fmt::format(", {} {}", join(type), name);
            if (value) {
                note_alias(type, parameter.type);
                note_alias(written[i], parameter.type);
                checks += check_type(type, parameter.type, implementation_.site);
                list += fmt::format(" VALUE({}, {})", i, join(type));
            } else {
                list += fmt::format(" {}({}, {}, {})",
                                    is_reduction(parameter.role) ? "REDUCTION" : "TILE", i,
                                    join(type), static_cast<int>(parameter.role));
            }
        }
        return fmt::format("{}\n#define CTRL_DEVICE_PARAMETERS(VALUE, TILE, REDUCTION){}\n", checks,
                           list);
    }

    void use(const Tokens &tokens) {
        for (std::size_t i = 0; i < tokens.size(); i++) {
            if (tokens[i].is_name())
                source_.names.insert(tokens[i].text);
            if (matches(tokens, i, {"threadId", ".", "y"}))
                source_.likely_rank = std::max(source_.likely_rank, 2);
            if (matches(tokens, i, {"threadId", ".", "z"}))
                source_.likely_rank = 3;
        }
        source_.takes_addresses |= takes_tile_addresses(tokens);
    }

    [[nodiscard]] bool is_named(const Piece &piece) const {
        const auto named = [&](const std::string &name) { return source_.names.contains(name); };
        // An operator is called by no name, so it comes with the user's types that it mentions.
        if (piece.declares.contains("operator"))
            for (const Token &token : piece.tokens)
                if (declared_.contains(token.text) && token.text != "operator" && named(token.text))
                    return true;
        return std::any_of(piece.declares.begin(), piece.declares.end(), named);
    }

    // A struct may be completed after a use of its tag, so one backward pass is not enough.
    void use_declarations() {
        for (bool grew = true; grew;) {
            grew = false;
            for (auto entry = pieces_.rbegin(); entry != pieces_.rend(); ++entry) {
                Piece &piece = entry->second;
                if (!piece.needed && is_named(piece)) {
                    piece.needed = grew = true;
                    use(piece.tokens);
                }
            }
        }
    }

    const CtrlImplementation &implementation_;
    std::span<const std::string_view> reserved_;
    std::map<int, Piece> pieces_; // in the file's order
    Names declared_;
    std::map<std::string, std::string> aliases_; // the user's typedefs of arithmetic types
    DeviceSource source_;
};

} // namespace

DeviceSource assemble(const CtrlPrototype &prototype, const CtrlImplementation &implementation,
                      std::span<const std::string_view> reserved) {
    return Assembler(implementation, reserved).assemble(prototype);
}

std::string role_enum() {
    std::string text = "enum { ";
    for (int role = 0; role < std::ssize(role_names); role++)
        text += fmt::format("CTRL_ROLE_{} = {}, ", role_names[role], role);
    return text + "};\n";
}

} // namespace ctrl::common
