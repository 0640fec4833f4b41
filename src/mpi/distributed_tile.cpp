#include "mpi/distributed_tile.hpp"

#include <numeric>

namespace ctrl::mpi {
namespace {

// Most stencils need no more, and then no block is ever copied to make room.
constexpr std::int64_t first_halo = 1;

} // namespace

LocalTile::LocalTile(const Caller &caller, const CtrlType &type, const HitShape &shape)
    : tile(ctrl_tile_new(caller.site, &type, shape)), info_(caller.communicator.info),
      bytes_(elements_of(tile.view) * type.size) {
    info_.held += bytes_;
}

LocalTile::~LocalTile() {
    info_.held -= bytes_;
    hit_tileFree(tile);
}

DistributedTile::DistributedTile(const Caller &caller, const CtrlType &of, const CtrlView &view,
                                 std::uint32_t nth, Distribution dealt)
    : type{"", of.type_class, of.size, of.alignment}, whole(view), serial(nth),
      distribution(std::move(dealt)) {
    for (const auto &[rank, owned] : distribution.blocks()) {
        if (rank != caller.communicator.info.rank)
            continue;
        const Region hull = owned.widened(first_halo, extents_of(whole));
        blocks[owned.begin] = {owned, hull,
                               std::make_unique<LocalTile>(caller, type, hull.shape(whole.rank))};
    }
}

void DistributedTile::widen(const Caller &caller, Block &block, const Region &wanted) const {
    const Region hull = block.hull | wanted;
    if (hull == block.hull)
        return;
    auto wider = std::make_unique<LocalTile>(caller, type, hull.shape(whole.rank));
    if (!unchanged_since(0)) {
        const CtrlTile old = ctrl_tile_select(caller.site, &type, wider->tile,
                                              block.hull.shape(whole.rank, hull.begin));
        ctrl_host_copy(caller.site, caller.ctrl, std::array{old, block.local->tile}.data(), 2);
    }
    block.hull = hull;
    block.local = std::move(wider);
}

View::View(DistributedTile &of, const CtrlView &view, std::size_t byte_offset)
    : tile(&of), extents(extents_of(view)) {
    auto offset = static_cast<std::int64_t>(byte_offset / of.type.size);
    for (int d = 0; view.selected && d < view.rank; d++) {
        first_[d] = offset / of.whole.stride[d];
        offset %= of.whole.stride[d];
        step_[d] = extents[d] > 1 ? view.stride[d] / of.whole.stride[d] : 1;
    }
}

Distribution View::distribution() const {
    Distribution result = tile->distribution;
    for (int d = 0; d < dimensions; d++)
        result.move_ends(d, [&](std::int64_t end) {
            return std::clamp<std::int64_t>((end - first_[d] + step_[d] - 1) / step_[d], 0,
                                            extents[d]);
        });
    return result;
}

Region View::hull_of(const Region &region) const {
    Region hull;
    for (int d = 0; d < dimensions; d++) {
        hull.begin[d] = first_[d] + region.begin[d] * step_[d];
        hull.end[d] = first_[d] + (region.end[d] - 1) * step_[d] + 1;
    }
    return hull;
}

Block &View::block_at(const Region &region) const {
    Point point = hull_of(region).begin;
    for (int d = 0; d < dimensions; d++)
        point[d] = std::ranges::upper_bound(tile->distribution.slices[d], point[d], {},
                                            &Distribution::Slice::end)
                       ->begin;
    return tile->blocks.at(point);
}

CtrlTile View::select(CtrlSite site, const LocalTile &copy, const Point &origin,
                      const Region &region) const {
    return ctrl_tile_select(site, &tile->type, copy.tile,
                            hull_of(region).shape(rank(), origin, step_));
}

std::vector<Region> View::parts(int own_rank) const {
    std::vector<Region> own;
    for (const Piece &piece : distribution().blocks())
        if (piece.rank == own_rank)
            own.push_back(piece.region);
    return own;
}

// Strides that could meet are taken to.
bool View::overlaps(const View &other) const {
    if (tile != other.tile || whole().elements() == 0 || other.whole().elements() == 0)
        return false;
    for (int d = 0; d < dimensions; d++)
        if ((first_[d] - other.first_[d]) % std::gcd(step_[d], other.step_[d]) != 0)
            return false;
    return (hull_of(whole()) & other.hull_of(other.whole())).elements() > 0;
}

void View::add_facts(std::vector<std::int64_t> &facts) const {
    facts.push_back(tile->serial);
    for (const Point *point : {&extents, &first_, &step_})
        facts.insert(facts.end(), point->begin(), point->end());
}

} // namespace ctrl::mpi
