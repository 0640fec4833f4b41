#include "timeline.hpp"

#include "units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <unordered_map>

namespace ctrl::cli {
namespace {

Interval extent_of(const std::vector<Slice> &slices) {
    if (slices.empty())
        return {};
    return {std::ranges::min(slices, {}, &Slice::issued).issued,
            std::ranges::max(slices, {}, &Slice::end).end};
}

// A transfer keeps the share of its bytes that its time does.
void cut(Slice &slice, Interval window) {
    const Interval kept{std::max(slice.begin, window.begin), std::min(slice.end, window.end)};
    if (kept.length() < slice.length())
        slice.bytes =
            std::llround(static_cast<double>(slice.bytes) * kept.length() / slice.length());
    static_cast<Interval &>(slice) = kept;
    slice.issued = std::max(slice.issued, window.begin);
    slice.started = std::max(slice.started, window.begin);
    slice.earlier = std::min(slice.earlier, slice.begin - slice.started);
}

} // namespace

void Timeline::focus(Interval wanted) {
    const Interval extent = extent_of(slices);
    window = {std::max(wanted.begin, extent.begin), std::min(wanted.end, extent.end)};
    if (window.length() <= 0 && extent.length() > 0)
        throw std::runtime_error(
            fmt::format("the window misses the trace, which runs from {} to {}",
                        time_text(extent.begin), time_text(extent.end)));
    std::erase_if(slices, [&](const Slice &slice) {
        return window.length() <= 0 || slice.end <= window.begin || slice.begin >= window.end;
    });
    std::ranges::stable_sort(slices, {}, &Slice::end);

    std::unordered_map<std::uint64_t, Index> index_of(slices.size());
    for (Index i = 0; i < slices.size(); i++) {
        Slice &slice = slices[i];
        cut(slice, window);
        Index found = 0;
        for (const std::uint64_t id : predecessors(slice))
            if (const auto known = index_of.find(id); known != index_of.end())
                edges[slice.first_edge + found++] = known->second;
        slice.edge_count = found;
        if (slice.is_request())
            index_of[slice.id] = i;
    }
}

} // namespace ctrl::cli
