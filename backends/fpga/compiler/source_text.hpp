// A preprocessed file as tokens, each of which knows the line of the user's that it came from.
#pragma once

#include "common/tokens.hpp"

#include <optional>

namespace ctrl::fpga {

struct SourceText {
    struct Place {
        std::size_t file = 0;
        int line = 0;
    };

    // Reads the output of `cc -E -dD`. A #pragma becomes one token, which carries the macros that
    // it names, since a C preprocessor leaves them unexpanded there.
    explicit SourceText(std::string_view preprocessed);

    // "file:line"
    [[nodiscard]] std::string place_of(std::size_t index) const;

    // The tokens from `begin` up to `end`, on their own lines.
    [[nodiscard]] std::string write(std::size_t begin, std::size_t end) const;

    [[nodiscard]] std::string line_directive(std::size_t index) const;
    [[nodiscard]] common::Tokens slice(std::size_t begin, std::size_t end) const;

    common::Tokens tokens;
    std::vector<Place> places;
    std::vector<std::string> files{"\"\""}; // as string literals
};

// The parts between the commas that no bracket encloses.
std::vector<common::Tokens> split_at_commas(const common::Tokens &tokens);

// NAME(a, b) as its arguments, or nothing if the tokens are something else.
std::optional<std::vector<common::Tokens>> arguments_of(const common::Tokens &tokens,
                                                        std::string_view name);

// The tokens with single spaces between words.
std::string spelling(const common::Tokens &tokens);

} // namespace ctrl::fpga
