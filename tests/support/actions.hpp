// Host tasks that call a closure, so that a test can write its task in place.
#pragma once

#include "support/tiles.hpp"

#include <functional>

namespace ctrl::test {

using Action = std::function<void()>;
using TileAction = std::function<void(const Tile &)>;

} // namespace ctrl::test

using ActionPointer = const ctrl::test::Action *;
using TileActionPointer = const ctrl::test::TileAction *;

CTRL_HOST_TASK_PROTO(act, 1, INVAL, ActionPointer, action);
CTRL_HOST_TASK_PROTO(act_in, 2, IN, HitTile_uint32_t, tile, INVAL, TileActionPointer, action);
CTRL_HOST_TASK_PROTO(act_out, 2, OUT, HitTile_uint32_t, tile, INVAL, TileActionPointer, action);
CTRL_HOST_TASK_PROTO(act_io, 2, IO, HitTile_uint32_t, tile, INVAL, TileActionPointer, action);

// Fails with "the disk is full".
CTRL_HOST_TASK_PROTO(spoil, 1, OUT, HitTile_uint32_t, tile);
