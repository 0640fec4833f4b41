// A size from the environment.
#pragma once

#include "support/raise.hpp"
#include "support/setting.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>

#include <charconv>
#include <cmath>

namespace ctrl {

// "65536", "512M" or "1.5 GiB", with units that count in 1024s. Nothing if it is unset or empty.
inline std::optional<std::size_t> byte_setting(const char *name) {
    const std::locale &plain = std::locale::classic();
    const std::string text = boost::trim_copy(setting_of(name), plain);
    if (text.empty())
        return {};
    double bytes = 0;
    const char *rest = std::from_chars(text.data(), text.data() + text.size(), bytes).ptr;
    std::string unit = boost::to_lower_copy(boost::trim_copy(std::string(rest), plain), plain);
    if (const std::size_t power = std::string_view("kmgt").find(unit[0]); power < 4) {
        bytes = std::ldexp(bytes, 10 * static_cast<int>(power + 1));
        unit.erase(0, unit.ends_with("ib") && unit.size() == 3 ? 2 : 1);
    }
    if ((!unit.empty() && unit != "b") || !(bytes >= 1 && bytes < 0x1p62))
        raise(CTRL_ERROR_INVALID, "{} is '{}': set it to a size such as 512M or 1.5G", name, text);
    return static_cast<std::size_t>(bytes);
}

} // namespace ctrl
