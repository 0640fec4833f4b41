#include "blocking/skew.hpp"

#include "support/divide_up.hpp"

#include <cstdlib>

namespace ctrl {
namespace {

constexpr std::int64_t unbounded = std::int64_t{1} << 56;

// Shares of the cache: what a sweep keeps alive, and what one call of a loop nest covers.
constexpr double live_share = 3. / 4, band_share = 1. / 16;

// Narrower strips would defeat the prefetcher.
constexpr double least_strip_share = 1. / 48;

// Strips of the last dimension begin on whole vectors.
constexpr std::int64_t vector_threads = 16;

constexpr std::int64_t slabs_a_core = 4;

// How far apart two threads that conflict over these uses can be.
std::int64_t distance(const Use &a, const Use &b, int dim) {
    const Range &first = a.box.range[dim], &second = b.box.range[dim];
    if (a.halo[dim] < 0 || b.halo[dim] < 0 || first.stride != second.stride)
        return unbounded;
    return divide_up(std::abs(first.first - second.first), first.stride) +
           std::max(a.halo[dim], b.halo[dim]);
}

} // namespace

bool Skew::add(const CtrlIndex &count, std::vector<Use> uses) {
    Pair skew{};
    for (const Launch &earlier : launches_)
        for (const Use &before : earlier.uses)
            for (const Use &use : uses)
                if ((before.write || use.write) && before.meets(use))
                    for (int d = 0; d < 2; d++)
                        skew[d] = std::clamp(earlier.skew[d] + distance(before, use, d), skew[d],
                                             unbounded);
    if (rank_ == 2)
        skew[1] = round_up(skew[1], vector_threads);

    launches_.push_back({count, std::move(uses), skew});
    const std::optional<Plan> plan = make_plan();
    if (plan)
        plan_ = *plan;
    else
        launches_.pop_back();
    return plan.has_value();
}

bool Skew::feeds(std::size_t earlier, std::size_t later) const {
    return std::ranges::any_of(launches_[earlier].uses, [&](const Use &before) {
        return before.write && std::ranges::any_of(launches_[later].uses, [&](const Use &use) {
                   return before.meets(use);
               });
    });
}

// What the launches touch for each index of the first dimension.
double Skew::row_bytes() const {
    std::vector<const Use *> counted;
    double bytes = 0;
    for (const Launch &launch : launches_) {
        for (const Use &use : launch.uses) {
            if (use.halo[0] < 0 || use.bytes == 0 ||
                std::ranges::any_of(counted, [&](const Use *other) { return other->meets(use); }))
                continue;
            counted.push_back(&use);
            bytes += static_cast<double>(use.bytes) / static_cast<double>(use.box.range[0].count);
        }
    }
    return bytes;
}

std::optional<Skew::Plan> Skew::make_plan() const {
    Plan plan;
    for (const Launch &launch : launches_) {
        for (int d = 0; d < 3; d++)
            plan.extent[d] = std::max(plan.extent[d], axes_of(launch.count)[d]);
        for (int d = 0; d < 2; d++)
            plan.skew[d] = std::max(plan.skew[d], launch.skew[d]);
    }
    // Gaps must not meet, and should be a small part of the whole.
    const std::int64_t rows_a_core = plan.extent[0] / cores_;
    if (rows_a_core < std::max<std::int64_t>(2 * plan.skew[0], 1))
        return {};
    plan.slabs =
        cores_ * std::clamp<std::int64_t>(rows_a_core / (32 * (plan.skew[0] + 1)), 1, slabs_a_core);

    const double row = row_bytes(), cache = static_cast<double>(cache_bytes_);
    if (row == 0)
        return {};
    // Besides the band and the skew, a row of halo on either side is alive.
    const double widest = cache * (live_share - band_share) / static_cast<double>(plan.skew[0] + 2);
    plan.strip = unbounded;
    double strip_bytes = row;
    if (row > widest) {
        const std::int64_t unit = rank_ == 2 ? vector_threads : 1;
        const auto strips = static_cast<std::int64_t>(row / widest) + 1;
        plan.strip = round_up(divide_up(plan.extent[1], strips), unit);
        strip_bytes = row / static_cast<double>(strips);
        if (widest < cache * least_strip_share || plan.skew[1] > plan.strip)
            return {};
    }
    plan.band = static_cast<std::int64_t>(std::max(cache * band_share / strip_bytes, 1.));
    return plan;
}

std::int64_t Skew::cut(std::int64_t index) const {
    return plan_.extent[0] / plan_.slabs * index + std::min(index, plan_.extent[0] % plan_.slabs);
}

void Skew::visit_slab(std::int64_t slab, const Visit &visit) const {
    sweep({cut(slab), slab == 0 ? 0 : 1, cut(slab + 1), slab + 1 == plan_.slabs ? 0 : -1}, visit);
}

void Skew::visit_gap(std::int64_t gap, const Visit &visit) const {
    sweep({cut(gap + 1), -1, cut(gap + 1), 1}, visit);
}

void Skew::sweep(const Region &region, const Visit &visit) const {
    const bool strips = plan_.strip != unbounded;
    const std::int64_t last_column = plan_.extent[1] + (strips ? plan_.skew[1] : 0);
    const std::int64_t last_row = region.end + (region.end_slope + 1) * plan_.skew[0];
    for (std::int64_t column = 0; column < last_column; column += plan_.strip) {
        for (std::int64_t row = region.begin; row < last_row; row += plan_.band) {
            for (std::size_t index = 0; index < launches_.size(); index++) {
                const auto &[count, uses, skew] = launches_[index];
                const std::int64_t left = column - (strips ? skew[1] : 0);
                const Block block{
                    {std::max(row - skew[0], region.begin + region.begin_slope * skew[0]),
                     std::max<std::int64_t>(left, 0), 0},
                    {std::min({row + plan_.band - skew[0], region.end + region.end_slope * skew[0],
                               count.x}),
                     std::min(left + plan_.strip, count.y), count.z}};
                if (block.begin.x < block.end.x && block.begin.y < block.end.y)
                    visit(index, block);
            }
        }
    }
}

} // namespace ctrl
