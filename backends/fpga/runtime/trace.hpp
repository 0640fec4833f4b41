// CTRL_FPGA_LOG=1 tells on standard error which binaries are loaded and which variants run.
#pragma once

#include "support/setting.hpp"

#include <fmt/core.h>

namespace ctrl::fpga {

template <class... Values>
void trace(fmt::format_string<Values...> format, Values &&...values) {
    static const bool wanted = [] {
        const std::string setting = setting_of("CTRL_FPGA_LOG");
        return !setting.empty() && setting != "0";
    }();
    if (wanted)
        std::fputs(
            fmt::format("ctrl-fpga: {}\n", fmt::format(format, std::forward<Values>(values)...))
                .c_str(),
            stderr);
}

} // namespace ctrl::fpga
