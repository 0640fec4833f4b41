// Tiles of integers of any rank, and the shared kernels over them.
#pragma once

#include "support/kernels.h"

#include <array>
#include <cstdint>
#include <vector>

namespace ctrl::test {

using Tile = HitTile_uint32_t;
using Values = std::vector<std::uint32_t>;
using Index = std::array<std::int64_t, CTRL_MAX_RANK>; // as extents, 1 past the rank

Index extents(const Tile &tile);
std::size_t size(const Index &extents);

// Calls `visit` with each index, in row-major order.
template <class Visit>
void for_each_index(const Index &extents, Visit &&visit) {
    for (std::int64_t i = 0; i < extents[0]; i++)
        for (std::int64_t j = 0; j < extents[1]; j++)
            for (std::int64_t k = 0; k < extents[2]; k++)
                for (std::int64_t l = 0; l < extents[3]; l++)
                    visit(Index{i, j, k, l});
}

// Through hit() and hitGet().
std::uint32_t &element(const Tile &tile, const Index &index);
std::uint32_t value(const Tile &tile, const Index &index);
Values values(const Tile &tile);
void store(const Tile &tile, const Values &values);

// Through tile.data, which neither waits nor fetches.
std::uint32_t &raw_element(const Tile &tile, const Index &index);
Values raw_values(const Tile &tile);

// first, first + 1, ...
Values sequence(std::size_t count, std::uint32_t first = 0);

// The kernels of kernels.h, over the elements below `space`, or else over the whole tile.
CtrlStatus count_up(PCtrl ctrl, const Tile &to, std::uint32_t first, const Index &space);
CtrlStatus count_up(PCtrl ctrl, const Tile &to, std::uint32_t first);
CtrlStatus assign(PCtrl ctrl, const Tile &from, const Tile &to, const Index &space);
CtrlStatus assign(PCtrl ctrl, const Tile &from, const Tile &to);
CtrlStatus blend(PCtrl ctrl, const Tile &from, const Tile &to, const Index &space);
CtrlStatus blend(PCtrl ctrl, const Tile &from, const Tile &to);
CtrlStatus add_up(PCtrl ctrl, const Tile &from, const Tile &to);

// What `smear` adds to each element of a space, from an array with so many columns.
Values smear_terms(const Values &from, std::int64_t from_columns, const Index &space);

} // namespace ctrl::test
