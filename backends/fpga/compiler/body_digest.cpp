// What tells a GENERIC kernel's binary from that of an edited body. Stored binaries hold the
// result.
#include "common/device_source.hpp"
#include "fpga/compiler/design.hpp"
#include "fpga/format/binary.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cstring>
#include <sstream>

namespace ctrl::fpga {
namespace {

template <class Real>
std::string real_value(std::string_view number) {
    Real value = 0;
    std::from_chars(number.begin(), number.end(), value);
    // fmt writes hexadecimal fractions with the locale's decimal mark.
    std::array<char, 32> digits{};
    std::to_chars(digits.begin(), digits.end(), double{value}, std::chars_format::hex);
    return fmt::format("0x{}/{}", digits.data(), sizeof value);
}

// Host compilers spell limits such as INT_MAX and FLT_MAX differently.
std::string value_of(const std::string &number) {
    char *rest = nullptr;
    const unsigned long long integer = std::strtoull(number.c_str(), &rest, 0);
    if (rest[std::strspn(rest, "uUlL")] == '\0')
        return fmt::format("{}{}", integer, rest);
    if (number.find_first_of("xXbB'") != std::string::npos)
        return number;
    return number.ends_with('f') || number.ends_with('F') ? real_value<float>(number)
                                                          : real_value<double>(number);
}

// gcc writes DBL_MAX and its kin as ((double)1.0e+308), and clang as the number alone.
bool is_cast_limit(const common::Tokens &tokens, std::size_t i) {
    return common::matches(tokens, i, {"(", "(", "double", ")"}) &&
           common::text_at(tokens, i + 5) == ")" &&
           tokens[i + 4].kind == common::Token::Kind::number &&
           tokens[i + 4].text.find('.') != std::string::npos;
}

} // namespace

std::string body_digest(const GenericKernel &kernel) {
    const common::DeviceSource source =
        common::assemble(*kernel.prototype, *kernel.implementation, {});
    std::istringstream lines(source.declarations + source.parameters + source.body);
    std::string text;
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with('#'))
            continue;
        const common::Tokens tokens = common::tokenize(line);
        for (std::size_t i = 0; i < tokens.size(); i++) {
            const std::string &word = tokens[i].text;
            if (word == "CTRL_DEVICE_ASSERT") {
                i = common::closing(tokens, i + 1);
            } else if (is_cast_limit(tokens, i)) {
                text += value_of(tokens[i + 4].text) + ' ';
                i += 5;
            } else if (tokens[i].kind == common::Token::Kind::number) {
                text += value_of(word) + ' ';
            } else {
                text += (word == "_Bool" ? "bool" : word) + ' ';
            }
        }
    }
    return digest(text);
}

} // namespace ctrl::fpga
