#include "pieces/footprint.hpp"

#include "errors/error.hpp"
#include "memory/geometry.hpp"
#include "support/parameters.hpp"

namespace ctrl {
namespace {

Box hull(Box a, const Box &b) {
    if (a.elements() == 0 || b.elements() == 0)
        return a.elements() == 0 ? b : a;
    for (int d = 0; d < max_rank; d++) {
        const std::int64_t first = std::min(a.range[d].first, b.range[d].first);
        a.range[d] = Range::of(first, std::max(a.range[d].last(), b.range[d].last()) - first + 1);
    }
    return a;
}

} // namespace

bool Cutting::allows(const Block &block, const Ctrl_Thread &threads) const {
    const Axes begin = axes_of(block.begin), end = axes_of(block.end);
    const Axes count = axes_of(threads.count);
    for (int d = 0; d < 3; d++)
        if (begin[d] % step[d] != 0 || (end[d] != count[d] && end[d] % step[d] != 0))
            return false;
    return true;
}

Box Holder::box() const {
    Box held;
    for (int d = 0; d < max_rank; d++)
        held.range[d] = Range::of(first[d], tile.view.card[d]);
    return held;
}

CtrlTile Holder::select(const Box &box, std::size_t element_size) const {
    HitShape shape{tile.view.rank, {}};
    for (int d = 0; d < max_rank; d++) {
        const Range &range = box.range[d];
        shape.range[d] = box.elements() == 0
                             ? ctrl_range(0, -1, 1)
                             : ctrl_range(range.first - first[d], range.last() - first[d], 1);
    }
    return ctrl::select(tile, shape, element_size);
}

CtrlTile Holder::as_whole(const Extents &extents, std::size_t element_size) const {
    CtrlTile whole = tile;
    std::int64_t before = 0;
    for (int d = 0; d < tile.view.rank; d++) {
        before += first[d] * tile.view.stride[d];
        whole.view.card[d] = extents[d];
    }
    whole.view.last += before;
    whole.data = reinterpret_cast<void *>(reinterpret_cast<std::uintptr_t>(tile.data) -
                                          before * element_size);
    return whole;
}

Footprint::Footprint(const LaunchCall &call)
    : threads_(call.threads), declared_(call.prototype.access) {
    for (int i = 0; i < call.prototype.parameter_count; i++) {
        const CtrlParameter &parameter = call.prototype.parameters[i];
        if (reduces(parameter))
            reductions_.push_back(&parameter);
        if (reduces(parameter) || parameter.role == CTRL_ROLE_INVAL)
            continue;
        Holder given{call.tile(parameter)};
        CtrlView seen = given.tile.view;
        if (call.placements) {
            std::copy_n(call.placements[i].first, seen.rank, given.first.begin());
            std::copy_n(call.placements[i].card, seen.rank, seen.card);
        }
        const Reach reach(call.prototype, parameter, seen, call.threads);
        tiles_.push_back({parameter, given, std::to_array(seen.card), reach, 0});
        for (int d = 0; d < 3; d++)
            halo_[d] = std::max(halo_[d], reach.halo(d));
    }

    // A view that is only read may be cut in two ways, as in the square of a matrix.
    for (Tile &tile : tiles_) {
        const bool written = std::ranges::any_of(tiles_, [&](const Tile &any) {
            return any.written() && any.given.same_as(tile.given);
        });
        const auto alike = [&](const Tile &other) {
            return other.given.same_as(tile.given) &&
                   (written || (other.reach.follows(0) == tile.reach.follows(0) &&
                                other.reach.follows(1) == tile.reach.follows(1)));
        };
        tile.first_alike = std::ranges::find_if(tiles_, alike) - tiles_.begin();
    }
}

bool Footprint::separable(int dim, const Cutting &cutting) const {
    // The threads of a rim would contribute twice.
    if (cutting.step[dim] == Cutting::never ||
        (cutting.by_views && halo_[dim] > 0 && !reductions_.empty()))
        return false;
    return declared_ && dim < threads_.rank && std::ranges::all_of(tiles_, [&](const Tile &tile) {
               return !tile.written() || tile.reach.follows(dim);
           });
}

Block Footprint::widened(const Block &block, const Cutting &cutting) const {
    if (!cutting.by_views)
        return block;
    Axes begin = axes_of(block.begin), end = axes_of(block.end);
    for (int d = 0; d < 3; d++) {
        begin[d] = std::max<std::int64_t>(begin[d] - halo_[d], 0);
        end[d] = std::min(end[d] + halo_[d], axes_of(threads_.count)[d]);
    }
    return block_of(begin, end);
}

Box Footprint::touched(std::size_t tile, const Block &block, const Cutting &cutting) const {
    const Block threads = widened(block, cutting);
    Box all = Box::whole({});
    for (const Tile &each : tiles_)
        if (each.first_alike == tiles_[tile].first_alike)
            all = hull(all, each.reach.of(threads, false));
    return intersect(all, tiles_[tile].given.box());
}

Extents Footprint::largest(std::size_t tile, const Axes &size, const Cutting &cutting) const {
    Extents most{};
    for (const Tile &each : tiles_) {
        if (each.first_alike != tiles_[tile].first_alike)
            continue;
        for (int d = 0; d < max_rank; d++) {
            std::int64_t extent = each.given.tile.view.card[d];
            if (each.reach.follows(d))
                extent = std::min(extent, size[d] + 2 * each.reach.halo(d) +
                                              (cutting.by_views ? 2 * halo_[d] : 0));
            most[d] = std::max(most[d], extent);
        }
    }
    return most;
}

// At the end of the space the view goes on to what those threads read, as the whole tile would.
Box Footprint::view_for(const Tile &tile, const Block &threads) const {
    Box view = tile.reach.of(threads, true);
    const Box read = tile.reach.of(threads, false);
    for (int d = 0; d < 3; d++)
        if (axes_of(threads.end)[d] == axes_of(threads_.count)[d])
            view.range[d] =
                clip(read.range[d], axes_of(threads.begin)[d] * tile.reach.follows(d), INT64_MAX);
    return view;
}

void Footprint::check_held(const Block &block, const Cutting &cutting) const {
    for (const Tile &tile : tiles_) {
        Box needed = tile.reach.of(block, false);
        if (cutting.by_views)
            needed = hull(needed, view_for(tile, widened(block, cutting)));
        const Box held = tile.given.box();
        for (int d = 0; d < max_rank && needed.elements() > 0; d++)
            if (intersect(needed.range[d], held.range[d]) != needed.range[d])
                raise(CTRL_ERROR_INVALID,
                      "argument '{}' holds {} to {} of dimension {}, and the threads touch {} to "
                      "{}: declare what they touch with CTRL_KERNEL_ACCESS, or widen its halo",
                      tile.parameter.name, held.range[d].first, held.range[d].last(), d,
                      needed.range[d].first, needed.range[d].last());
    }
}

} // namespace ctrl
