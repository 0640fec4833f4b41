// Giving tiles to the user's own code on the host.
#pragma once

#include "runtime/tiles.hpp"

namespace ctrl {

// Fetches the tiles, waits for them, and opens their guards. Throws if one is poisoned.
void hand_over(Call &call, Tiles tiles, bool write);

// Fetches the tiles, and says whether they are there to be read.
bool test_tiles(Call &call, Tiles tiles);

// Each starts the transfers, and waits at most `limit` for what `hand_over`, or `synchronise`,
// would wait for. True if that has ended.
bool await_tiles(Call &call, Tiles tiles, bool write, Duration limit);
bool await_controller(Call &call, Duration limit);

// The slow path of hit() and hitGet().
void take(CtrlSite site, const CtrlTile &tile, bool write);

// Waits for all of the controller's requests, writes back its wraps, and throws its failures.
void synchronise(Call &call);

} // namespace ctrl
