// CTRL_FPGA_LOG=1 tells on standard error which binaries are loaded and which variants run.
#pragma once

#include <fmt/core.h>

#include <cstdlib>

namespace ctrl::fpga {

template <class... Values>
void trace(fmt::format_string<Values...> format, Values &&...values) {
    static const bool wanted = [] {
        const char *setting = std::getenv("CTRL_FPGA_LOG");
        return setting && *setting && std::string_view(setting) != "0";
    }();
    if (wanted)
        std::fputs(
            fmt::format("ctrl-fpga: {}\n", fmt::format(format, std::forward<Values>(values)...))
                .c_str(),
            stderr);
}

} // namespace ctrl::fpga
