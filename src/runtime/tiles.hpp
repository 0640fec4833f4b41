// The life of a tile.
#pragma once

#include "runtime/call.hpp"

namespace ctrl {

using Tiles = std::span<const CtrlTile>;

CtrlTile new_tile(Runtime &runtime, CtrlSite site, const CtrlType &type, const HitShape &shape);
CtrlTile wrap_tile(Runtime &runtime, CtrlSite site, const CtrlType &type, void *data,
                   const HitShape &shape);

void free_tiles(Call &call, Tiles tiles);

// Throws, naming the tile by its position, unless all are live.
using Operands = boost::container::small_vector<Operand, 4>;
Operands operands_of(Tiles tiles, bool write);

// Takes those that have ended off the front of the runtime's list.
void forget_ended_releases(Runtime &runtime);

// Waits for the devices' twins, and frees them. False if there were none.
bool drop_twins(Call &call);

} // namespace ctrl
