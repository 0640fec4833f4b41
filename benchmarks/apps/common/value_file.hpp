// Arrays of numbers as lines of `index<TAB>value`.
#pragma once

#include "output_file.hpp"
#include "progress.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace bench {

// By default a value has the fewest digits that read back as the same number.
template <class T>
void write_values(OutputFile &file, std::span<const T> values,
                  fmt::format_string<size_t &, const T &> line = "{}\t{}\n") {
    constexpr size_t lines_a_write = 1 << 16;
    Progress progress("writing line", values.size());
    std::string text;
    for (size_t first = 0; first < values.size(); first += lines_a_write) {
        const size_t end = std::min(first + lines_a_write, values.size());
        text.clear();
        for (size_t index = first; index < end; index++)
            fmt::format_to(std::back_inserter(text), line, index, values[index]);
        file.write(text);
        progress.advance(end - first);
    }
}

} // namespace bench
