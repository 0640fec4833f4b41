#include "fpga/format/pipeline.hpp"

#include "fpga/format/error.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

namespace ctrl::fpga {

void check(const Pipeline &pipeline) {
    constexpr int max_lanes = 16, max_units = 128;
    constexpr std::int64_t max_group = 1 << 20;
    const auto [x, y, z] = pipeline.group;
    if (pipeline.task && (pipeline.lanes != 1 || pipeline.has_group()))
        refuse("a TASK is a single work-item, so it cannot have SIMD lanes or a work-group");
    if (pipeline.lanes < 1 || pipeline.lanes > max_lanes ||
        !std::has_single_bit(static_cast<unsigned>(pipeline.lanes)))
        refuse("SIMD has {} lanes: give 1, 2, 4, 8 or 16", pipeline.lanes);
    if (pipeline.units < 1 || pipeline.units > max_units)
        refuse("CU has {} compute units: give 1 to {}", pipeline.units, max_units);
    if (pipeline.lanes > 1 && !pipeline.has_group())
        refuse("SIMD needs a work-group");
    if (!pipeline.has_group())
        return;
    if (std::min({x, y, z}) < 1 || std::max({x, y, z}) > max_group || x * y * z > max_group)
        refuse("the work-group is {}x{}x{}: it must hold 1 to {} threads", x, y, z, max_group);
    if (x % pipeline.lanes != 0)
        refuse("{} SIMD lanes do not divide the work-group's X, which is {}", pipeline.lanes, x);
}

Axes parse_group(std::string_view text) {
    Axes group{1, 1, 1};
    const char *next = text.begin();
    for (std::int64_t &size : group) {
        const auto [end, error] = std::from_chars(next, text.end(), size);
        if (error != std::errc{} || size < 1)
            break;
        if (end == text.end())
            return group;
        if (*end != 'x' && *end != 'X' && *end != ',')
            break;
        next = end + 1;
    }
    refuse("'{}' is not a work-group: write it as 16x16x1", text);
}

} // namespace ctrl::fpga
