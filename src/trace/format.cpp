#include "trace/format.hpp"

#include <fmt/core.h>

#include <bit>

namespace ctrl::trace {
namespace {

// The length of the character that `text` begins with; 0 if it is a control or is not UTF-8.
std::size_t printable_length(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    const std::size_t length = std::countl_one(lead);
    if (length == 0)
        return lead >= 0x20 && lead != 0x7f;
    if (length == 1 || length > 4 || length > text.size())
        return 0;
    char32_t code = lead & (0x7fU >> length);
    for (const unsigned char next : text.substr(1, length - 1)) {
        if (next >> 6 != 2)
            return 0;
        code = code << 6 | (next & 0x3fU);
    }
    constexpr std::array<char32_t, 3> lowest{0xa0, 0x800, 0x10000};
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    const bool not_xml = code == 0xfffe || code == 0xffff;
    return code < lowest.at(length - 2) || code > 0x10ffff || surrogate || not_xml ? 0 : length;
}

} // namespace

std::string printable(std::string_view bytes) {
    std::string text;
    std::size_t good = 0;
    while (good < bytes.size()) {
        if (const std::size_t length = printable_length(bytes.substr(good))) {
            good += length;
            continue;
        }
        text += bytes.substr(0, good);
        text += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes[good]));
        bytes.remove_prefix(good + 1);
        good = 0;
    }
    text += bytes;
    return text;
}

} // namespace ctrl::trace
