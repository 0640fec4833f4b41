#include "dynamic/signature.hpp"

#include "common/declared_names.hpp"
#include "errors/error.hpp"
#include "support/parameters.hpp"

#include <ctrl/dynamic.h>

#include <array>
#include <charconv>

namespace ctrl::dynamic {
namespace {

constexpr std::array role_names{"INVAL",      "IN",         "OUT",       "IO",
                                "REDUCE_SUM", "REDUCE_MIN", "REDUCE_MAX"};
constexpr auto text_kind_names = std::span(kind_names).first<CTRL_KIND_OPENCLGPU + 1>();

// <cctype> would depend on the user's locale.
std::string upper(std::string_view text) {
    std::string result(text);
    for (char &letter : result)
        if (letter >= 'a' && letter <= 'z')
            letter -= 'a' - 'A';
    return result;
}

int index_in(std::span<const char *const> names, const char *name) {
    const auto found = std::find(names.begin(), names.end(), upper(name ? name : ""));
    return found == names.end() ? -1 : static_cast<int>(found - names.begin());
}

class Parser {
  public:
    explicit Parser(std::string_view text) : tokens_(common::tokenize(text)) {}

    Signature signature() {
        Signature result;
        result.name = name("the kernel's name");
        expect("(");
        while (!take(")")) {
            if (result.parameters.size() == CTRL_MAX_PARAMETERS)
                raise(CTRL_ERROR_INVALID, "a kernel has at most {} parameters",
                      CTRL_MAX_PARAMETERS);
            const Signature::Parameter &added = result.parameters.emplace_back(parameter());
            if (std::ranges::count(result.parameters, added.name, &Signature::Parameter::name) > 1)
                raise(CTRL_ERROR_INVALID, "two parameters are named '{}'", added.name);
            if (next() != ")" && !take(","))
                refuse("a comma or ')'");
        }
        if (take("TASK")) {
            result.work_group = {true, {1, 1, 1}};
        } else if (take("GROUP")) {
            std::vector<int> sizes = numbers(1);
            sizes.resize(3, 1);
            result.work_group = {false, {sizes[0], sizes[1], sizes[2]}};
        }
        if (!next().empty())
            refuse(result.work_group ? "the end" : "GROUP, TASK or the end");
        return result;
    }

  private:
    [[nodiscard]] std::string_view next(std::size_t ahead = 0) const {
        return common::text_at(tokens_, at_ + ahead);
    }

    bool take(std::string_view text) {
        const bool found = upper(next()) == text;
        at_ += found ? 1 : 0;
        return found;
    }

    void expect(std::string_view text) {
        if (!take(text))
            refuse(fmt::format("'{}'", text));
    }

    [[noreturn]] void refuse(std::string_view wanted) const {
        raise(CTRL_ERROR_INVALID,
              "the signature has {} where it needs {}{}: write it as in \"scale(float w, IN float "
              "a, OUT float b)\"",
              next().empty() ? "ended" : fmt::format("'{}'", next()), wanted,
              at_ > 0 ? fmt::format(", after '{}'", tokens_[at_ - 1].text) : "");
    }

    std::string name(std::string_view what) {
        if (!is_identifier(next()) || common::is_builtin_type_word(next()))
            refuse(what);
        return tokens_[at_++].text;
    }

    // One to three, in brackets.
    std::vector<int> numbers(int least) {
        std::vector<int> values;
        expect("(");
        do {
            const std::string_view text = next();
            const auto [end, error] =
                std::from_chars(text.begin(), text.end(), values.emplace_back());
            if (error != std::errc() || end != text.end() || values.back() < least)
                refuse(fmt::format("a whole number from {}", least));
            at_++;
        } while (values.size() < 3 && take(","));
        expect(")");
        return values;
    }

    std::string type() {
        const auto is_word = [&] {
            return common::is_one_of(
                next(), {"unsigned", "signed", "long", "short", "int", "char", "double"});
        };
        take("CONST");
        if (!is_identifier(next()))
            refuse("a type");
        const bool several = is_word();
        std::string text = tokens_[at_++].text;
        while (several && is_word())
            text += " " + tokens_[at_++].text;
        return text;
    }

    std::optional<CtrlAccess> access() {
        if (take("HALO")) {
            std::vector<int> halo = numbers(0);
            halo.resize(3, int{halo.back()});
            return {
                {0, CTRL_PATTERN_BLOCK, {unsigned(halo[0]), unsigned(halo[1]), unsigned(halo[2])}}};
        }
        for (const auto &[word, pattern] : {std::pair{"BLOCK", CTRL_PATTERN_BLOCK},
                                            {"ROWS", CTRL_PATTERN_ROWS},
                                            {"COLUMNS", CTRL_PATTERN_COLUMNS},
                                            {"ALL", CTRL_PATTERN_ALL}})
            if (take(word))
                return {{0, pattern, {}}};
        return {};
    }

    Signature::Parameter parameter() {
        Signature::Parameter result;
        if (const int role = ctrl_role_named(std::string(next()).c_str()); role >= 0) {
            result.role = static_cast<CtrlRole>(role);
            at_++;
        }
        result.type = type();
        const bool tile = result.role != CTRL_ROLE_INVAL;
        for (const std::string_view prefix : {"HitTile_", "KHitTile_"})
            if (tile && result.type.starts_with(prefix))
                result.type.erase(0, prefix.size());
        if (next() == "*" || (!tile && is_identifier(next(1))))
            raise(CTRL_ERROR_INVALID,
                  "the signature has '{} {} {}': an array is a role (IN, OUT, IO, REDUCE_SUM, "
                  "REDUCE_MIN or REDUCE_MAX), a type and a name, as in \"IN float a\"",
                  result.type, next(), next(1));
        result.name = name("a parameter's name");
        if (tile)
            result.access = access();
        return result;
    }

    const common::Tokens tokens_;
    std::size_t at_ = 0;
};

} // namespace

Signature parse_signature(std::string_view text) {
    return Parser(text).signature();
}

bool is_identifier(std::string_view text) {
    return !text.empty() && text[0] > '9' &&
           upper(text).find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") ==
               std::string::npos;
}

} // namespace ctrl::dynamic

int ctrl_kind_named(const char *name) {
    return ctrl::dynamic::index_in(ctrl::dynamic::text_kind_names, name);
}

int ctrl_role_named(const char *name) {
    return ctrl::dynamic::index_in(ctrl::dynamic::role_names, name);
}

const char *ctrl_role_name(CtrlRole role) {
    const auto &names = ctrl::dynamic::role_names;
    return static_cast<std::size_t>(role) < names.size() ? names[role] : "";
}
