// Writing C from templates.
#pragma once

#include <concepts>
#include <map>
#include <string>
#include <string_view>

namespace ctrl::streams {

// What each $name of a template stands for. A name is lower-case letters alone.
class Words {
  public:
    struct Word {
        Word(std::string given) : text(std::move(given)) {}
        Word(const char *given) : text(given) {}
        Word(std::integral auto number) : text(std::to_string(number)) {}

        std::string text;
    };
    using List = std::initializer_list<std::pair<const char *, Word>>;

    Words(List list) { add(list); }

    // A copy that has these too, in the place of any of the same names.
    [[nodiscard]] Words with(List list) const;

    // What a word stands for is inserted as it is, so the user's text may hold a dollar sign.
    [[nodiscard]] std::string operator()(std::string_view pattern) const;

  private:
    void add(List list);

    std::map<std::string, std::string, std::less<>> words_;
};

// Whether C text has this name.
bool mentions(std::string_view text, std::string_view name);

std::string replaced(std::string text, std::string_view from, std::string_view to);

} // namespace ctrl::streams
