// Bounded reads from a file that may be damaged. Both vendors' formats are little-endian.
#pragma once

#include "fpga/format/error.hpp"

#include <bit>
#include <cstdint>

namespace ctrl::fpga {

static_assert(std::endian::native == std::endian::little);

// Far above any real binary's kernels, arguments, compute units or sections.
inline constexpr std::uint64_t max_entries = 65536;
inline constexpr std::size_t max_metadata_bytes = std::size_t{16} << 20U;

inline std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size,
                              std::string_view what) {
    if (offset > bytes.size() || size > bytes.size() - offset)
        refuse("it is cut short or damaged: {} lies past its end", what);
    return bytes.substr(offset, size);
}

template <class T>
T read_at(std::string_view bytes, std::uint64_t offset, std::string_view what) {
    T value;
    std::memcpy(&value, slice(bytes, offset, sizeof value, what).data(), sizeof value);
    return value;
}

inline std::uint64_t checked_count(std::uint64_t count, std::string_view what) {
    if (count > max_entries)
        refuse("it is damaged: it claims {} {}, and the limit is {}", count, what, max_entries);
    return count;
}

inline std::string_view checked_metadata(std::string_view text, std::string_view what) {
    if (text.size() > max_metadata_bytes)
        refuse("it is damaged: {} has {} bytes, and the limit is {}", what, text.size(),
               max_metadata_bytes);
    return text;
}

// The text before the first null, safe to show on a terminal.
inline std::string printable(std::string_view bytes) {
    constexpr std::size_t longest = 1024;
    bytes = bytes.substr(0, longest);
    std::string text(bytes.substr(0, bytes.find('\0')));
    for (char &letter : text)
        if (letter < ' ' || letter > '~')
            letter = '?';
    return text;
}

} // namespace ctrl::fpga
