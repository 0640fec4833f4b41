#include "support/actions.hpp"

CTRL_HOST_TASK(act, ActionPointer action) {
    (*action)();
}

CTRL_HOST_TASK(act_in, HitTile_uint32_t tile, TileActionPointer action) {
    (*action)(tile);
}

CTRL_HOST_TASK(act_out, HitTile_uint32_t tile, TileActionPointer action) {
    (*action)(tile);
}

CTRL_HOST_TASK(act_io, HitTile_uint32_t tile, TileActionPointer action) {
    (*action)(tile);
}

CTRL_HOST_TASK(spoil, HitTile_uint32_t) {
    Ctrl_Fail("the %s is full", "disk");
}
