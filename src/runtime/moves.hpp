// The calls that move a tile's data early, or discard it.
#pragma once

#include "runtime/tiles.hpp"

namespace ctrl {

void move_to_device(Call &call, Tiles tiles);
void move_to_host(Call &call, Tiles tiles);
void discard(Call &call, Tiles tiles);

} // namespace ctrl
