#include "mpi/launch_plan.hpp"

#include "support/divide_up.hpp"

#include <cstring>

namespace ctrl::mpi {
namespace {

// So many launches of a plan may run before the first one's reduction has crossed the ranks.
constexpr std::int64_t turns = 4;

// A rim along the last dimension is this wide at least: its cache lines move whole anyway.
constexpr std::int64_t narrowest_rim = 16;

bool writes(const CtrlParameter &parameter) {
    return parameter.role != CTRL_ROLE_IN;
}

CtrlIndex index_of(const Point &point) {
    return {point[0], point[1], point[2]};
}

} // namespace

void Arguments::assign(const CtrlPrototype &prototype, const void *block) {
    lines_.resize(prototype.arguments_size / sizeof(Line) + 1);
    std::memcpy(lines_.data(), block, prototype.arguments_size);
}

void Arguments::set(const CtrlParameter &parameter, const CtrlTile &tile) {
    std::memcpy(reinterpret_cast<std::byte *>(lines_.data()) + parameter.offset, &tile,
                sizeof tile);
}

Region LaunchPlan::Pattern::of(const Region &threads, bool written) const {
    const Region whole{{}, extents};
    Region region = whole;
    for (int d = 0; d < dimensions; d++) {
        if (follows(d)) {
            region.begin[d] = threads.begin[d] - (written ? 0 : halo[d]);
            region.end[d] = threads.end[d] + (written ? 0 : halo[d]);
        }
    }
    return region & whole;
}

Pieces LaunchPlan::Pattern::of(Pieces shares, bool written) const {
    for (Piece &share : shares)
        share.region = of(share.region, written);
    return shares;
}

// The core says what one thread reads, in the middle of a tile that is too large to clip it.
LaunchPlan::Pattern LaunchPlan::pattern_of(int parameter, const CtrlView &view) const {
    constexpr std::int64_t middle = std::int64_t{1} << 40;
    CtrlView vast = view;
    std::ranges::fill(vast.card, 2 * middle);
    const HitShape reach =
        ctrl_reach(&prototype_, parameter, &vast, &threads_, {middle, middle, middle},
                   {middle + 1, middle + 1, middle + 1}, false);
    Pattern pattern{extents_of(view)};
    for (int d = 0; d < std::min<int>(view.rank, threads_.rank); d++)
        if (reach.range[d].first > 0)
            pattern.halo[d] = middle - reach.range[d].first;
    return pattern;
}

LaunchPlan::LaunchPlan(const Caller &caller, const CtrlPrototype &prototype,
                       const Ctrl_Thread &threads, const void *arguments, Views views)
    : prototype_(prototype), threads_(threads), placements_(prototype.parameter_count) {
    for (int i = 0; i < prototype.parameter_count; i++) {
        const CtrlParameter &parameter = prototype.parameters[i];
        if (parameter.role == CTRL_ROLE_INVAL)
            continue;
        const CtrlView &view = tile_of(parameter, arguments).view;
        std::ranges::copy(view.card, placements_[i].card);
        if (!reduces(parameter))
            tiles_.push_back({&parameter, views[i], pattern_of(i, view)});
        else if (elements_of(view) == 1)
            reductions_.push_back({&parameter, views[i]});
        else
            raise(CTRL_ERROR_INVALID,
                  "argument '{}': a reduction needs a tile of one element, and this one is {}",
                  parameter.name, to_string(view));
    }

    const int own_rank = caller.communicator.info.rank;
    const Pieces shares = deal_threads();
    for (const Piece &share : shares)
        if (share.rank == own_rank)
            shares_.push_back(share.region);
    for (Tile &tile : tiles_) {
        if (tile.view) {
            tile.room = room_for(tile.pattern);
            tile.supply = Supply::of(caller, *tile.view, tile.pattern.of(shares, false), tile.room);
            for (const Region &share : shares_)
                tile.holders.push_back(tile.supply->seat(tile.pattern.of(share, false)).holder);
        }
        if (writes(*tile.parameter) && tile.view)
            tile.write_back.emplace(*tile.view, tile.pattern.of(shares, true), own_rank);
        else if (writes(*tile.parameter))
            tile.written = tile.pattern.of(shares, true);
    }
    for (std::size_t share = 0; share < shares_.size(); share++)
        add_steps(share);
    for (Reduction &reduction : reductions_)
        reduction.partials = std::make_unique<LocalTile>(
            caller, reduction.parameter->type,
            hitNewShapeSize(turns * (interiors_.size() + rims_.size())));
}

bool LaunchPlan::has_kind(std::initializer_list<CtrlKind> kinds) const {
    return std::ranges::any_of(
        kinds, [&](CtrlKind kind) { return find_implementation(prototype_, kind) != nullptr; });
}

// A kernel that is cut by views is given every tile with the widest halo of any. What it computes
// there is thrown away, so those elements need room, but no message.
Point LaunchPlan::room_for(const Pattern &pattern) const {
    Point room{};
    if (has_kind({CTRL_KIND_CPULIB, CTRL_KIND_CUDALIB, CTRL_KIND_FPGA}) ||
        (prototype_.work_group && prototype_.work_group->task))
        for (const Tile &other : tiles_)
            for (int d = 0; d < dimensions; d++)
                if (pattern.follows(d))
                    room[d] = std::max(room[d], other.pattern.halo[d] - pattern.halo[d]);
    return room;
}

// A kernel that may see its work-group runs blocks only at multiples of it.
Point LaunchPlan::block_step() const {
    const CtrlWorkGroup *group = prototype_.work_group;
    if (!group || group->task ||
        !has_kind({CTRL_KIND_GPU, CTRL_KIND_CUDA, CTRL_KIND_OPENCLGPU, CTRL_KIND_FPGA}))
        return {1, 1, 1, 1};
    return {std::max(group->size[0], 1), std::max(group->size[1], 1), std::max(group->size[2], 1),
            1};
}

// A thread runs where its element of the leading tile is: the first that is written, or else the
// one that cuts the space finest. No dimension is cut in which two ranks could write one element.
Pieces LaunchPlan::deal_threads() const {
    const Point counts = extents_of(threads_.count), step = block_step();
    Distribution best;
    std::pair<bool, std::size_t> best_score{};
    for (int d = 0; d < dimensions; d++)
        best.append(d, counts[d], 0);
    for (const Tile &leader : tiles_) {
        if (!leader.view || leader.view->whole().elements() == 0 || best_score.first)
            continue;
        Distribution dealt = leader.view->distribution();
        std::pair<bool, std::size_t> score{writes(*leader.parameter), 1};
        for (int d = 0; d < dimensions; d++) {
            const bool cut =
                leader.pattern.follows(d) && std::ranges::all_of(tiles_, [&](const Tile &tile) {
                    return !writes(*tile.parameter) || tile.pattern.follows(d);
                });
            dealt.move_ends(d, [&](std::int64_t end) {
                return !cut || end == leader.view->extents[d]
                           ? counts[d]
                           : std::min((end + step[d] / 2) / step[d] * step[d], counts[d]);
            });
            score.second *= dealt.slices[d].size();
        }
        if (score > best_score) {
            best_score = score;
            best = std::move(dealt);
        }
    }
    return best.blocks();
}

// The threads that read only what their own blocks own.
Region LaunchPlan::interior_of(const Region &share) const {
    Region interior = share;
    for (const Tile &tile : tiles_) {
        const Region read = tile.pattern.of(share, false);
        if (!tile.view || read.elements() == 0)
            continue;
        const Region own = tile.supply->seat(read).own;
        for (int d = 0; d < dimensions; d++) {
            const bool before = read.begin[d]<own.begin[d], after = read.end[d]> own.end[d];
            if (own.elements() == 0 || ((before || after) && !tile.pattern.follows(d)))
                return {};
            if (before)
                interior.begin[d] =
                    std::max(interior.begin[d], own.begin[d] + tile.pattern.halo[d]);
            if (after)
                interior.end[d] = std::min(interior.end[d], own.end[d] - tile.pattern.halo[d]);
        }
    }
    const Point step = block_step();
    for (int d = 0; d < dimensions; d++) {
        const std::int64_t rim = d > 0 && d == threads_.rank - 1 ? narrowest_rim : 0;
        std::int64_t &begin = interior.begin[d], &end = interior.end[d];
        if (begin > share.begin[d])
            begin = round_up(std::max(begin, share.begin[d] + rim), step[d]);
        if (end < share.end[d])
            end = std::min(end, share.end[d] - rim) / step[d] * step[d];
        if (begin >= end)
            return {};
    }
    return interior;
}

void LaunchPlan::add_steps(std::size_t share) {
    Region rest = shares_[share];
    const Region interior = interior_of(rest);
    if (interior.elements() == 0)
        return rims_.push_back({share, rest});
    interiors_.push_back({share, interior});
    for (int d = 0; d < dimensions; d++) {
        Region before = rest, after = rest;
        before.end[d] = rest.begin[d] = interior.begin[d];
        after.begin[d] = rest.end[d] = interior.end[d];
        for (const Region &rim : {before, after})
            if (rim.elements() > 0)
                rims_.push_back({share, rim});
    }
}

std::vector<std::shared_ptr<Supply>> LaunchPlan::supplies() const {
    std::vector<std::shared_ptr<Supply>> all;
    for (const Tile &tile : tiles_)
        if (tile.supply)
            all.push_back(tile.supply);
    return all;
}

void LaunchPlan::run(const Caller &caller, const void *arguments) {
    for (const Tile &tile : tiles_)
        if (tile.supply)
            tile.supply->refresh(caller);
    arguments_.assign(prototype_, arguments);
    for (std::size_t step = 0; step < interiors_.size() + rims_.size(); step++) {
        if (step == interiors_.size())
            caller.communicator.postman.settle();
        launch(caller, step);
    }
    for (const Tile &tile : tiles_)
        if (writes(*tile.parameter))
            publish(caller, tile, tile_of(*tile.parameter, arguments));
    for (const Reduction &reduction : reductions_)
        reduce(caller, reduction, tile_of(*reduction.parameter, arguments));
    turn_ = (turn_ + 1) % turns;
}

void LaunchPlan::launch(const Caller &caller, std::size_t step) {
    const auto &[share, threads] =
        step < interiors_.size() ? interiors_[step] : rims_[step - interiors_.size()];
    for (const Tile &tile : tiles_) {
        if (!tile.view)
            continue;
        const Region part =
            tile.pattern.of(shares_[share], false).widened_by(tile.room, tile.pattern.extents);
        arguments_.set(*tile.parameter, tile.holders[share].select(caller.site, *tile.view, part));
        std::ranges::copy(part.begin, placements_[tile.parameter - prototype_.parameters].first);
    }
    for (const Reduction &reduction : reductions_)
        arguments_.set(*reduction.parameter, partials(caller.site, reduction, step, step + 1));
    ctrl_launch_block(caller.site, caller.ctrl, &prototype_, &threads_, index_of(threads.begin),
                      index_of(threads.end), arguments_.data(), placements_.data());
}

// Sends what this rank has written to those who hold it: the owners, or all ranks.
void LaunchPlan::publish(const Caller &caller, const Tile &tile, const CtrlTile &given) const {
    if (tile.write_back)
        return tile.write_back->store(caller, "write back", tile.holders);
    const CtrlRankInfo &info = caller.communicator.info;
    Messages messages;
    for (const auto &[writer, region] : tile.written) {
        if (region.elements() == 0)
            continue;
        const CtrlTile part = ctrl_tile_select(caller.site, &tile.parameter->type, given,
                                               region.shape(given.view.rank));
        if (writer != info.rank)
            messages.receive(writer, part);
        for (int i = 1; writer == info.rank && i < info.ranks; i++)
            messages.send((writer + i) % info.ranks, part);
    }
    caller.communicator.exchange(caller, "replicate", messages, tile.parameter->type.size);
}

CtrlTile LaunchPlan::partials(CtrlSite site, const Reduction &reduction, std::int64_t begin,
                              std::int64_t end) const {
    const CtrlTile &all = reduction.partials->tile;
    const std::int64_t row = turn_ * all.view.card[0] / turns;
    if (begin == end)
        return all;
    return ctrl_tile_select(site, &reduction.parameter->type, all,
                            hitShape((row + begin, row + end - 1)));
}

void LaunchPlan::reduce(const Caller &caller, const Reduction &reduction,
                        const CtrlTile &given) const {
    std::vector<CtrlTile> result;
    if (const std::optional<View> &view = reduction.view) {
        for (const Region &part : view->parts(caller.communicator.info.rank))
            result.push_back(view->select(caller.site, view->block_at(part), part));
        view->tile->version++;
    }
    caller.communicator.reduce(
        caller, *reduction.parameter,
        partials(caller.site, reduction, 0, std::ssize(interiors_) + std::ssize(rims_)),
        reduction.view ? result : std::span(&given, 1));
}

} // namespace ctrl::mpi
