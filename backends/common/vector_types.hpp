// OpenCL's vector types, which a native kernel may load with instructions that need alignment.
#pragma once

#include "common/tokens.hpp"

namespace ctrl::common {

// What a CPU needs of the addresses that this source is given, in bytes.
inline std::size_t alignment_needed(std::string_view opencl_source) {
    std::size_t most = 1;
    // A lone quote in a comment would hide what follows it.
    std::string source(opencl_source);
    std::ranges::replace_if(
        source, [](char c) { return c == '\'' || c == '"'; }, ' ');
    for (const Token &token : tokenize(source)) {
        const std::string_view text = token.text;
        const std::size_t digits = text.find_last_not_of("0123456789") + 1;
        const std::size_t sign = text.starts_with('u') ? 1 : 0;
        const std::string_view element = text.substr(sign, digits - sign);
        if (!is_one_of(text.substr(digits), {"2", "3", "4", "8", "16"}))
            continue;
        const std::size_t size = is_one_of(element, {"long", "double"})  ? 8
                                 : is_one_of(element, {"int", "float"})  ? 4
                                 : is_one_of(element, {"short", "half"}) ? 2
                                                                         : element == "char";
        most = std::max(most,
                        size * (text.ends_with('3') ? 4 : std::stoul(token.text.substr(digits))));
    }
    return most;
}

} // namespace ctrl::common
