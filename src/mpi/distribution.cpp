#include "mpi/distribution.hpp"

#include <ctrl/mpi.h>

#include <cmath>
#include <numeric>
#include <span>

namespace ctrl::mpi {
namespace {

// Every block is a tile of its own on its rank, and a launch of its own.
constexpr std::size_t most_blocks = std::size_t{1} << 20;

CtrlTopology completed(const CtrlTopology &topology, int ranks) {
    if (topology.rank < 1 || topology.rank > 3)
        raise(CTRL_ERROR_INVALID, "the layout's topology is not set: call Ctrl_Topology");
    const Point given = extents_of(topology.count);
    std::array<int, 3> extents{1, 1, 1};
    int left = ranks;
    bool fits = true, any_free = false;
    for (int d = 0; d < topology.rank && fits; d++) {
        fits = given[d] == 0 || (given[d] > 0 && left % given[d] == 0);
        any_free |= given[d] == 0;
        extents[d] = static_cast<int>(given[d]);
        left /= fits ? std::max(extents[d], 1) : 1;
    }
    if (!fits || (!any_free && left != 1))
        raise(CTRL_ERROR_INVALID,
              "the topology {} does not fit {} ranks: give 0 for an extent that is to be chosen",
              shape_text(given, topology.rank), ranks);
    MPI_Dims_create(ranks, topology.rank, extents.data());
    return ctrl_threads(topology.rank, extents[0], extents[1], extents[2]);
}

// The first `extent % places` blocks are one longer than the others.
CtrlSlice cut_blocks(const CtrlLayout *, int, std::int64_t extent, int places, std::int64_t begin) {
    const std::int64_t size = extent / places, longer = extent % places;
    if (begin < longer * (size + 1))
        return {begin + size + 1, static_cast<int>(begin / (size + 1))};
    return {begin + size, static_cast<int>((begin - longer) / size)};
}

CtrlSlice cut_cyclic(const CtrlLayout *layout, int, std::int64_t extent, int places,
                     std::int64_t begin) {
    if (layout->size < 1)
        raise(CTRL_ERROR_INVALID, "the block size is {}: it must be at least 1", layout->size);
    if (places == 1)
        return {extent, 0};
    return {begin + std::min(layout->size, extent - begin),
            static_cast<int>(begin / layout->size % places)};
}

// A place weighs as much as all the ranks that have it.
CtrlSlice cut_weighted(const CtrlLayout *layout, int dim, std::int64_t extent, int places,
                       std::int64_t begin) {
    const Point grid = extents_of(layout->topology.count);
    const auto *weights = static_cast<const double *>(layout->context);
    const std::int64_t inner =
        Region{{}, grid}.elements() /
        std::reduce(grid.begin(), grid.begin() + dim + 1, std::int64_t{1}, std::multiplies());
    std::vector<double> sums(places);
    for (std::int64_t rank = 0; weights && rank < grid[0] * grid[1] * grid[2]; rank++) {
        if (!std::isfinite(weights[rank]) || weights[rank] < 0)
            raise(CTRL_ERROR_INVALID, "rank {} has the weight {}: give a number from 0 up", rank,
                  weights[rank]);
        sums[rank / inner % places] += weights[rank];
    }
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    if (sums.back() == 0 || !std::isfinite(sums.back()))
        raise(CTRL_ERROR_INVALID, "the weights are NULL, all 0, or too large to add up");
    for (int place = 0;; place++)
        if (const std::int64_t end = sums[place] == sums.back()
                                         ? extent
                                         : std::llround(sums[place] / sums.back() * extent);
            end > begin)
            return {end, place};
}

} // namespace

Distribution Distribution::of(CtrlLayout layout, const CtrlView &tile, int ranks) {
    if (!layout.cut)
        raise(CTRL_ERROR_INVALID, "the layout has no `cut` function: start from Ctrl_Blocks");
    layout.topology = completed(layout.topology, ranks);
    if (layout.topology.rank > tile.rank)
        raise(CTRL_ERROR_INVALID, "the topology has {} dimensions, and the tile only {}",
              layout.topology.rank, tile.rank);
    Distribution result;
    std::size_t blocks = 1;
    for (int d = 0; d < dimensions; d++) {
        const std::int64_t extent = tile.card[d];
        const int places = static_cast<int>(extents_of(layout.topology.count)[d]);
        result.places[d] = places;
        for (std::int64_t begin = 0; begin < extent; begin = result.slices[d].back().end) {
            const auto [end, place] = d < layout.topology.rank
                                          ? layout.cut(&layout, d, extent, places, begin)
                                          : CtrlSlice{extent, 0};
            if (end <= begin || end > extent || place < 0 || place >= places)
                raise(CTRL_ERROR_INVALID,
                      "the layout gives {} up to {} to place {}, in dimension {}, which has {} "
                      "indices and {} places",
                      begin, end, place, d, extent, places);
            if (begin > 0 && result.slices[d].back().place == place)
                result.slices[d].back().end = end;
            else
                result.append(d, end, place);
            if (blocks * result.slices[d].size() > most_blocks)
                raise(CTRL_ERROR_INVALID, "the layout makes more than {} blocks: use larger ones",
                      most_blocks);
        }
        blocks *= result.slices[d].size();
    }
    return result;
}

void Distribution::append(int dim, std::int64_t end, int place) {
    std::vector<Slice> &list = slices[dim];
    const std::int64_t begin = list.empty() ? 0 : list.back().end;
    if (end > begin)
        list.push_back({begin, end, place});
}

Pieces Distribution::blocks_in(const Region &region) const {
    Pieces found;
    if (region.elements() == 0)
        return found;
    found.push_back({});
    for (int d = 0; d < dimensions; d++) {
        const std::span met(std::ranges::upper_bound(slices[d], region.begin[d], {}, &Slice::end),
                            std::ranges::lower_bound(slices[d], region.end[d], {}, &Slice::begin));
        for (const Piece &outer : std::exchange(found, {}))
            for (const Slice &slice : met) {
                Piece &piece = found.emplace_back(outer);
                piece.rank = outer.rank * places[d] + slice.place;
                piece.region.begin[d] = slice.begin;
                piece.region.end[d] = slice.end;
            }
    }
    return found;
}

Pieces Distribution::blocks() const {
    Region whole;
    for (int d = 0; d < dimensions; d++)
        whole.end[d] = slices[d].empty() ? 0 : slices[d].back().end;
    return blocks_in(whole);
}

} // namespace ctrl::mpi

CtrlLayout Ctrl_Blocks(CtrlTopology topology) {
    return {topology, ctrl::mpi::cut_blocks, 0, nullptr};
}

CtrlLayout Ctrl_BlockCyclic(CtrlTopology topology, int64_t size) {
    return {topology, ctrl::mpi::cut_cyclic, size, nullptr};
}

CtrlLayout Ctrl_WeightedBlocks(CtrlTopology topology, const double *weights) {
    return {topology, ctrl::mpi::cut_weighted, 0, weights};
}
