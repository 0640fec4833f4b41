#include "regions/range.hpp"

#include <boost/integer/mod_inverse.hpp>

#include <algorithm>
#include <numeric>

namespace ctrl {
namespace {

__extension__ using Wide = __int128;
constexpr Range nothing{0, 0, 1};

// How many of the range's indices are below `limit`.
std::int64_t count_below(const Range &range, std::int64_t limit) {
    if (limit <= range.first)
        return 0;
    const std::int64_t span = limit - range.first;
    return std::min(range.count, range.stride == 1 ? span : (span - 1) / range.stride + 1);
}

} // namespace

Range clip(const Range &range, std::int64_t begin, std::int64_t end) {
    const std::int64_t skipped = count_below(range, begin);
    const std::int64_t count = count_below(range, end) - skipped;
    return count > 0 ? Range::of(range.at(skipped), count, range.stride) : nothing;
}

Range intersect_strided(const Range &a, const Range &b) {
    if (b.count == 0)
        return nothing;
    const Range near = clip(a, b.first, b.last() + 1);
    if (b.stride == 1 || near.count == 0)
        return near;

    // Solve near.at(k) = b.first (mod b.stride). The solutions repeat every `period` values of k.
    const std::int64_t divisor = std::gcd(near.stride, b.stride);
    const std::int64_t gap = (b.stride - (near.first - b.first) % b.stride) % b.stride;
    if (gap % divisor != 0)
        return nothing;
    const std::int64_t period = b.stride / divisor;
    if (period == 1)
        return near;
    const std::int64_t inverse =
        boost::integer::mod_inverse(near.stride / divisor % period, period);
    const auto k = static_cast<std::int64_t>(Wide{gap / divisor} * inverse % period);
    if (k >= near.count)
        return nothing;
    const std::int64_t count = (near.count - 1 - k) / period + 1;
    return Range::of(near.at(k), count, count > 1 ? near.stride * period : 1);
}

Ranges subtract(const Range &whole, const Range &part) {
    Ranges rest;
    const auto keep = [&](const Range &range) {
        if (range.count > 0)
            rest.push_back(range);
    };
    keep(clip(whole, whole.first, part.first));

    // What lies between the part's indices is either interleaved ranges or gaps: take the fewer.
    const std::int64_t gaps = part.count - 1;
    const std::int64_t gap_size = gaps > 0 ? part.stride / whole.stride - 1 : 0;
    if (gap_size <= gaps) {
        for (std::int64_t i = 1; i <= gap_size; i++)
            keep(Range::of(part.first + i * whole.stride, gaps, part.stride));
    } else {
        for (std::int64_t i = 0; i < gaps; i++)
            keep(Range::of(part.at(i) + whole.stride, gap_size, whole.stride));
    }

    keep(clip(whole, part.last() + 1, whole.last() + 1));
    return rest;
}

std::optional<Range> concatenate(const Range &a, const Range &b) {
    const std::int64_t step = b.first - a.last();
    if (step <= 0 || (a.count > 1 && a.stride != step) || (b.count > 1 && b.stride != step))
        return std::nullopt;
    return Range::of(a.first, a.count + b.count, step);
}

} // namespace ctrl
