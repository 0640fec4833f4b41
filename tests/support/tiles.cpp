#include "support/tiles.hpp"

#include <algorithm>
#include <numeric>

#define AT_ANY_RANK(access, tile, i)                          \
    ((tile).view.rank == 1   ? access(tile, i[0])             \
     : (tile).view.rank == 2 ? access(tile, i[0], i[1])       \
     : (tile).view.rank == 3 ? access(tile, i[0], i[1], i[2]) \
                             : access(tile, i[0], i[1], i[2], i[3]))

#define LAUNCH(ctrl, kernel, tile, space, ...)                                    \
    Ctrl_Launch(ctrl, kernel, threads((tile).view.rank, space), (tile).view.rank, \
                static_cast<int>((space)[3]), __VA_ARGS__)

namespace ctrl::test {
namespace {

Ctrl_Thread threads(int rank, const Index &space) {
    return rank == 1   ? Ctrl_Threads(space[0])
           : rank == 2 ? Ctrl_Threads(space[0], space[1])
                       : Ctrl_Threads(space[0], space[1], space[2]);
}

template <class Read>
Values gather(const Tile &tile, Read read) {
    Values result;
    result.reserve(size(extents(tile)));
    for_each_index(extents(tile), [&](const Index &index) { result.push_back(read(tile, index)); });
    return result;
}

} // namespace

Index extents(const Tile &tile) {
    return {hit_tileDimCard(tile, 0), hit_tileDimCard(tile, 1), hit_tileDimCard(tile, 2),
            hit_tileDimCard(tile, 3)};
}

std::size_t size(const Index &extents) {
    return extents[0] * extents[1] * extents[2] * extents[3];
}

std::uint32_t &element(const Tile &tile, const Index &index) {
    return AT_ANY_RANK(hit, tile, index);
}

std::uint32_t value(const Tile &tile, const Index &index) {
    return AT_ANY_RANK(hitGet, tile, index);
}

Values values(const Tile &tile) {
    return gather(tile, value);
}

void store(const Tile &tile, const Values &values) {
    std::size_t next = 0;
    for_each_index(extents(tile),
                   [&](const Index &index) { element(tile, index) = values.at(next++); });
}

std::uint32_t &raw_element(const Tile &tile, const Index &index) {
    std::int64_t offset = 0;
    for (int dim = 0; dim < tile.view.rank; dim++)
        offset += index[dim] * hit_tileStride(tile, dim);
    return tile.data[offset];
}

Values raw_values(const Tile &tile) {
    return gather(tile, raw_element);
}

Values sequence(std::size_t count, std::uint32_t first) {
    Values result(count);
    std::iota(result.begin(), result.end(), first);
    return result;
}

CtrlStatus count_up(PCtrl ctrl, const Tile &to, std::uint32_t first, const Index &space) {
    return LAUNCH(ctrl, count_up, to, space, first, to);
}

CtrlStatus count_up(PCtrl ctrl, const Tile &to, std::uint32_t first) {
    return count_up(ctrl, to, first, extents(to));
}

CtrlStatus assign(PCtrl ctrl, const Tile &from, const Tile &to, const Index &space) {
    return LAUNCH(ctrl, assign, to, space, from, to);
}

CtrlStatus assign(PCtrl ctrl, const Tile &from, const Tile &to) {
    return assign(ctrl, from, to, extents(to));
}

CtrlStatus blend(PCtrl ctrl, const Tile &from, const Tile &to, const Index &space) {
    return LAUNCH(ctrl, blend, to, space, from, to);
}

CtrlStatus blend(PCtrl ctrl, const Tile &from, const Tile &to) {
    return blend(ctrl, from, to, extents(to));
}

CtrlStatus add_up(PCtrl ctrl, const Tile &from, const Tile &to) {
    return LAUNCH(ctrl, add_up, from, extents(from), from, to);
}

Values smear_terms(const Values &from, std::int64_t from_columns, const Index &space) {
    const auto at = [&](std::int64_t i, std::int64_t j) {
        return from[std::clamp<std::int64_t>(i, 0, space[0] - 1) * from_columns +
                    std::max<std::int64_t>(j, 0)];
    };
    Values terms;
    for_each_index(space, [&](const Index &i) {
        terms.push_back(at(i[0] - 2, i[1]) + at(i[0] + 1, i[1]) + at(i[0], i[1] - 1));
    });
    return terms;
}

} // namespace ctrl::test
