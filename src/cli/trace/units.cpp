#include "units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>

namespace ctrl::cli {
namespace {

struct Unit {
    std::string_view name;
    double nanoseconds;
};
constexpr std::array<Unit, 5> units{{{"s", 1e9}, {"ms", 1e6}, {"µs", 1e3}, {"us", 1e3}, {"ns", 1}}};

} // namespace

std::string time_text(trace::Nanoseconds time, int digits) {
    const auto value = static_cast<double>(time);
    if (value < 1e3)
        return time == 0 ? "0" : fmt::format("{} ns", time);
    const Unit &unit =
        *std::ranges::find_if(units, [&](const Unit &one) { return value >= one.nanoseconds; });
    const double count = value / unit.nanoseconds;
    const int decimals = std::max(digits - 1 - static_cast<int>(std::log10(count)), 0);
    return fmt::format("{:.{}f} {}", count, decimals, unit.name);
}

std::string size_text(double bytes) {
    if (bytes < 1024)
        return fmt::format("{:.0f} B", bytes);
    const int power = std::min(static_cast<int>(std::log2(bytes)) / 10, 6);
    return fmt::format("{:.1f} {}iB", std::ldexp(bytes, -10 * power), " KMGTPE"[power]);
}

trace::Nanoseconds parse_time(std::string_view option, const std::string &text) {
    std::string plain;
    for (const unsigned char c : text)
        if (c != ' ')
            plain += static_cast<char>(std::tolower(c));
    double count = -1;
    const std::string_view name =
        std::from_chars(plain.data(), plain.data() + plain.size(), count).ptr;
    if (count == 0 && name.empty())
        return 0;
    const auto unit = std::ranges::find(units, name, &Unit::name);
    if (unit == units.end() || !(count >= 0 && count * unit->nanoseconds <= longest_time))
        throw std::runtime_error(
            fmt::format("{} is '{}': give a time with its unit (s, ms, us or ns), such as 2.5ms",
                        option, trace::printable(text)));
    return std::llround(count * unit->nanoseconds);
}

} // namespace ctrl::cli
