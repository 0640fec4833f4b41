// The compiler sees a kernel three times. It expands the macros, so that a device gets the text
// that CTRL_KERNEL would have recorded. It checks the result as plain functions, where its errors
// are clear, and measures the user's types. For the CPU it then compiles the same macros as a
// program's.
#include "dynamic/source_kernel.hpp"

#include "dynamic/array.hpp"
#include "dynamic/c_compiler.hpp"
#include "dynamic/definition.hpp"
#include "dynamic/interned.hpp"
#include "dynamic/source_text.hpp"
#include "errors/error.hpp"
#include "support/parameters.hpp"

namespace ctrl::dynamic {
namespace {

using namespace common;

bool runs_on_host(CtrlKind kind) {
    return kind == CTRL_KIND_GENERIC || kind == CTRL_KIND_CPU;
}

class Builder {
  public:
    Builder(const char *signature, const CtrlText *declarations,
            std::span<const CtrlKernelBody> bodies)
        : signature_(parse_signature(signature)), bodies_(bodies),
          declarations_(placed(declarations ? *declarations : CtrlText{}, "declarations")) {
        std::vector<CtrlText> texts;
        for (const CtrlKernelBody &body : bodies)
            texts.push_back(placed(body.source, "body"));
        text_ = expand(declarations_, texts);
        for (std::size_t i = 0; i < text_.declarations.size(); i++)
            if (const Tokens &tokens = text_.declarations[i].tokens; tokens[0].text == "typedef")
                for (const std::string &name : declared_names(tokens))
                    typedefs_.emplace(name, i);
        name_types();
    }

    std::unique_ptr<Definition> build() {
        check_and_measure();
        std::vector<CtrlType> types;
        types.reserve(signature_.parameters.size());
        for (const Signature::Parameter &parameter : signature_.parameters)
            types.push_back(types_.at(parameter.type));
        auto made = std::make_unique<Definition>(signature_, types);
        for_each_declaration(
            [&](const CtrlType &type, CtrlSite site) { made->declare(site, type); },
            [&](const Piece &piece) {
                made->declare(piece.site, join(piece.tokens), piece.is_function);
            });

        made->axes_named = 1;
        for (std::size_t i = 0; i < bodies_.size(); i++) {
            Definition::Implementation &added = made->add(bodies_[i].kind, text_.bodies[i].site);
            added.parameters = made->keep(parameter_list());
            added.body = made->keep("{" + join(text_.bodies[i].tokens) + "}");
            if (runs_on_host(added.kind)) {
                added.host_source = host_source(added.kind, added.body);
                added.includes = text_.includes;
            }
            study(i, *made);
        }
        return made;
    }

  private:
    [[nodiscard]] CtrlText placed(CtrlText text, const char *part) const {
        if (!text.site.file)
            text.site =
                ctrl_lasting_site(fmt::format("<{} of {}>", part, signature_.name).c_str(), 1);
        return {text.text ? text.text : "", {text.site.file, std::max(text.site.line, 1)}};
    }

    // Notes a type that is in use, and returns its one name; "" if there is no such type.
    std::string note_type(const std::string &spelling, bool tile) {
        const CtrlType *known = typedefs_.contains(spelling) ? nullptr : type_named(spelling);
        if (!known && !typedefs_.contains(spelling))
            return {};
        const auto entry = types_.try_emplace(known ? known->name : spelling).first;
        entry->second = known ? *known : CtrlType{entry->first.c_str(), CTRL_CLASS_OPAQUE, 0, 0};
        if (tile)
            tile_types_.insert(entry->first);
        return entry->first;
    }

    // HitTile_int and HitTile_int32_t must be one struct.
    void name_types() {
        for (Signature::Parameter &parameter : signature_.parameters) {
            const std::string name = note_type(parameter.type, parameter.role != CTRL_ROLE_INVAL);
            if (name.empty())
                raise(CTRL_ERROR_INVALID,
                      "the type of '{}', {}, is neither an arithmetic one nor a typedef of the "
                      "declarations",
                      parameter.name, parameter.type);
            parameter.type = name;
        }
        for (auto *pieces : {&text_.declarations, &text_.bodies})
            for (Piece &piece : *pieces)
                for (Token &token : piece.tokens)
                    if (token.text.starts_with("HitTile_") || token.text.starts_with("KHitTile_"))
                        if (const auto name =
                                note_type(token.text.substr(token.text.find('_') + 1), true);
                            !name.empty())
                            token.text = "HitTile_" + name;
    }

    // A tile's type follows its element's at once.
    template <class Tile, class Other>
    void for_each_declaration(const Tile &tile, const Other &other) const {
        for (const std::string &name : tile_types_)
            if (!typedefs_.contains(name))
                tile(types_.at(name), declarations_.site);
        for (std::size_t i = 0; i < text_.declarations.size(); i++) {
            other(text_.declarations[i]);
            for (const std::string &name : tile_types_)
                if (typedefs_.contains(name) && typedefs_.at(name) == i)
                    tile(types_.at(name), text_.declarations[i].site);
        }
    }

    [[nodiscard]] std::string host_declarations(bool with_places) const {
        std::string text = text_.includes;
        const auto place = [&](CtrlSite site) { return with_places ? line_directive(site) : "\n"; };
        for_each_declaration(
            [&](const CtrlType &type, CtrlSite site) {
                text += fmt::format("{}Ctrl_NewType({});", place(site), type.name);
            },
            [&](const Piece &piece) {
                text += place(piece.site) + (piece.is_function ? "CTRL_INLINE " : "") +
                        join(piece.tokens);
            });
        return text;
    }

    static std::string c_type(const Signature::Parameter &parameter) {
        return (parameter.role == CTRL_ROLE_INVAL ? "" : "HitTile_") + parameter.type;
    }

    [[nodiscard]] std::string parameter_list() const {
        std::string text;
        for (const Signature::Parameter &parameter : signature_.parameters)
            text += fmt::format(", {} {}", c_type(parameter), parameter.name);
        return text;
    }

    void check_and_measure() {
        // The semicolon makes one that the user forgot an error of that line.
        std::string source = host_declarations(true) + " struct CtrlEndOfDeclarations;";
        for (std::size_t i = 0; i < bodies_.size(); i++)
            if (const Piece &body = text_.bodies[i]; runs_on_host(bodies_[i].kind))
                source +=
                    fmt::format("{}CTRL_INLINE void ctrl_{}_{}(const CtrlIndex threadId, const "
                                "CtrlIndex threadCount{}) {{{}{}}}",
                                line_directive(body.site), signature_.name, i, parameter_list(),
                                line_directive(body.site), join(body.tokens));
        std::string table;
        for (const auto &[name, type] : types_)
            if (typedefs_.contains(name))
                table += fmt::format("CTRL_DESCRIBE_TYPE(0, {}), ", name);
        if (!table.empty())
            source += fmt::format(
                "{}CTRL_API const CtrlType ctrl_types[]; const CtrlType ctrl_types[] = {{{}}};",
                line_directive(declarations_.site), table);
        const auto *measured = static_cast<const CtrlType *>(
            compile(source, Effort::check, table.empty() ? nullptr : "ctrl_types"));
        for (auto &[name, type] : types_) {
            if (typedefs_.contains(name)) {
                type = *measured++;
                type.name = name.c_str();
            }
        }
    }

    [[nodiscard]] std::string host_source(CtrlKind kind, const char *body) const {
        std::string triples;
        for (const Signature::Parameter &parameter : signature_.parameters)
            triples += fmt::format(", {}, {}, {}", ctrl_role_name(parameter.role),
                                   c_type(parameter), parameter.name);
        return fmt::format("{0}\nCTRL_KERNEL_PROTO(from_text, 1, {1}, {2}{3});\n"
                           "CTRL_KERNEL(from_text, {1}{4}, ({5}));",
                           host_declarations(false), kind_names.at(kind),
                           signature_.parameters.size(), triples, parameter_list(), body);
    }

    // What a body shows of how it uses its tiles.
    void study(std::size_t index, Definition &made) const {
        const auto &[tokens, site, unused] = text_.bodies[index];
        for (std::size_t i = 0; i < tokens.size(); i++)
            if (tokens[i].text == "threadId" && !matches(tokens, i + 1, {".", "x"}))
                made.axes_named =
                    matches(tokens, i + 1, {".", "y"}) ? std::max(made.axes_named, 2) : 3;
        if (!runs_on_host(bodies_[index].kind) && made.axes_named == 1 && bodies_.size() == 1)
            made.axes_named = 3; // it may find its place from its group

        const bool branches =
            may_branch(tokens, placed(bodies_[index].source, "body").text, declarations_.text);
        for (const TileUse &use : tile_uses(tokens)) {
            const auto parameter =
                std::ranges::find(signature_.parameters, use.tile, &Signature::Parameter::name);
            if (parameter == signature_.parameters.end())
                continue;
            if (use.assigned && parameter->role == CTRL_ROLE_IN)
                raise(CTRL_ERROR_COMPILE, "{}:{}: it writes '{}', which is IN: make it OUT or IO",
                      site.file, site.line + use.line, use.tile);
            const auto number = static_cast<int>(parameter - signature_.parameters.begin());
            const bool flat = use.axes.size() == 1;
            made.indexed_flat[number] = made.indexed_flat[number] || flat;
            for (int d = 0; !branches && d < std::ssize(use.axes); d++)
                if (use.axes[d] >= 0)
                    made.bounds.push_back({number, flat ? -1 : d, use.axes[d], 0});
        }
    }

    Signature signature_;
    std::span<const CtrlKernelBody> bodies_;
    CtrlText declarations_;
    ExpandedText text_;
    std::map<std::string, std::size_t> typedefs_; // and the declaration of each
    std::map<std::string, CtrlType> types_;       // those in use, by their one name
    Names tile_types_;
};

} // namespace

const CtrlPrototype &define_from_text(const char *signature, const CtrlText *declarations,
                                      std::span<const CtrlKernelBody> bodies) {
    std::string key = signature;
    key.append(1, '\0').append(declarations && declarations->text ? declarations->text : "");
    if (bodies.empty())
        raise(CTRL_ERROR_INVALID, "it needs a body");
    for (const auto &[kind, source] : bodies) {
        if (static_cast<unsigned>(kind) > CTRL_KIND_OPENCLGPU || !source.text ||
            std::ranges::count(bodies, kind, &CtrlKernelBody::kind) > 1)
            raise(CTRL_ERROR_INVALID,
                  "each body needs a text, and a kind of its own: GENERIC, GPU, "
                  "CPU, CUDA or OPENCLGPU");
        key.append(1, '\0').append(1, static_cast<char>('0' + kind)).append(source.text);
    }
    if (key.size() > max_source_bytes)
        raise(CTRL_ERROR_INVALID, "its text has {}, and the limit is {}", byte_size(key.size()),
              byte_size(max_source_bytes));
    return interned<Definition>(key,
                                [&] { return Builder(signature, declarations, bodies).build(); });
}

std::string includes_of(const CtrlImplementation &implementation) {
    return implementation.run || !runs_on_host(implementation.kind)
               ? ""
               : static_cast<const Definition::Implementation &>(implementation).includes;
}

decltype(CtrlImplementation::run) host_code(const CtrlImplementation &implementation) {
    if (implementation.run)
        return implementation.run;
    const auto &ours = static_cast<const Definition::Implementation &>(implementation);
    const std::string symbol = fmt::format("ctrl_kernel_from_text_{}", kind_names.at(ours.kind));
    const void *compiled = compile(ours.host_source, Effort::optimise, symbol.c_str());
    return static_cast<const CtrlImplementation *>(compiled)->run;
}

} // namespace ctrl::dynamic
