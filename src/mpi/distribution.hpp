// Which rank holds each index of a tile or a thread space. Every rank works out the same.
#pragma once

#include "mpi/region.hpp"

#include <ctrl/distributed.h>

namespace ctrl::mpi {

struct Distribution {
    // Not empty. Those of a dimension are in order, and leave no gap.
    struct Slice {
        std::int64_t begin, end;
        int place;
    };

    // Throws if the layout does not suit the tile or the number of ranks.
    static Distribution of(CtrlLayout layout, const CtrlView &tile, int ranks);

    // The same with the slices' ends in one dimension moved by move(end), which must not fall.
    template <class Move>
    void move_ends(int dim, Move &&move) {
        for (const Slice &slice : std::exchange(slices[dim], {}))
            append(dim, move(slice.end), slice.place);
    }

    // Lengthens a dimension up to `end`.
    void append(int dim, std::int64_t end, int place);

    // The blocks that meet the region, whole, in row-major order.
    [[nodiscard]] Pieces blocks_in(const Region &region) const;
    [[nodiscard]] Pieces blocks() const;

    std::array<int, dimensions> places{1, 1, 1, 1};
    std::array<std::vector<Slice>, dimensions> slices;
};

} // namespace ctrl::mpi
