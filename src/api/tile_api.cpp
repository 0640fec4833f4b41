// The functions of <ctrl/tile.h> and <ctrl/transfer.h>.
#include "api/boundary.hpp"
#include "extension/dispatch.hpp"
#include "runtime/hand_over.hpp"
#include "runtime/moves.hpp"
#include "runtime/tile_copy.hpp"

#include <ctrl/transfer.h>

using namespace ctrl;
using extension::TileCall;

namespace {

template <class Make>
CtrlTile make_tile(CtrlSite site, const char *name, Make &&make) {
    CtrlTile tile = TileTable::no_tile();
    guarded(site, name, [&](Runtime &runtime) { tile = make(runtime); });
    return tile;
}

template <class Action>
CtrlStatus on_tiles(CtrlSite site, const char *name, TileCall which, PCtrl ctrl,
                    const CtrlTile *tiles, int count, Action &&action, bool *ready = nullptr) {
    if (extension::layered(ctrl))
        return extension::in_layer(site, name, [=] {
            if (!ctrl->layer->on_tiles(site, which, Tiles(tiles, count)) && ready)
                *ready = false;
        });
    return guarded(site, name, [&](Runtime &runtime) {
        Call call(runtime, checked(ctrl), site);
        action(call, Tiles(tiles, count));
    });
}

} // namespace

CtrlTile ctrl_tile_new(CtrlSite site, const CtrlType *type, HitShape shape) {
    return make_tile(site, "hitNewTile",
                     [&](Runtime &runtime) { return new_tile(runtime, site, *type, shape); });
}

CtrlTile ctrl_tile_alloc(CtrlSite site, PCtrl ctrl, const CtrlType *type, HitShape shape) {
    if (CtrlTile tile = TileTable::no_tile(); extension::layered(ctrl)) {
        extension::in_layer(site, "Ctrl_Alloc",
                            [&] { tile = ctrl->layer->allocate(site, *type, shape); });
        return tile;
    }
    return make_tile(site, "Ctrl_Alloc", [&](Runtime &runtime) {
        checked(ctrl);
        return new_tile(runtime, site, *type, shape);
    });
}

CtrlTile ctrl_tile_wrap(CtrlSite site, const CtrlType *type, void *data, HitShape shape) {
    return make_tile(site, "Ctrl_Wrap", [&](Runtime &runtime) {
        return wrap_tile(runtime, site, *type, data, shape);
    });
}

// This is arithmetic alone, so tasks may call it too.
CtrlTile ctrl_tile_select(CtrlSite site, const CtrlType *type, CtrlTile parent, HitShape shape) {
    try {
        if ((parent.view.guard || parent.view.rank == 0) && !extension::is_stand_in(parent.view))
            TileSlot::check(parent.view);
        return select(parent, shape, type->size);
    } catch (...) {
        report(error_of_call(site, "Ctrl_Select", nullptr));
        return TileTable::no_tile();
    }
}

void ctrl_tile_take(CtrlSite site, CtrlTile tile, bool read_only) {
    try {
        take(site, tile, !read_only);
    } catch (...) {
        fatal(error_of_call(site, read_only ? "hitGet" : "hit", nullptr).what());
    }
}

CtrlStatus ctrl_move_to(CtrlSite site, PCtrl ctrl, const CtrlTile *tiles, int count) {
    return on_tiles(site, "Ctrl_MoveTo", TileCall::move_to, ctrl, tiles, count, move_to_device);
}

CtrlStatus ctrl_move_from(CtrlSite site, PCtrl ctrl, const CtrlTile *tiles, int count) {
    return on_tiles(site, "Ctrl_MoveFrom", TileCall::move_from, ctrl, tiles, count, move_to_host);
}

CtrlStatus ctrl_host_copy(CtrlSite site, PCtrl ctrl, const CtrlTile *tiles, int count) {
    return on_tiles(site, "Ctrl_HostCopy", TileCall::copy, ctrl, tiles, count, issue_host_copy);
}

CtrlStatus ctrl_wait_tiles(CtrlSite site, PCtrl ctrl, const CtrlTile *tiles, int count) {
    return on_tiles(site, "Ctrl_WaitTile", TileCall::wait, ctrl, tiles, count,
                    [](Call &call, Tiles all) { hand_over(call, all, true); });
}

CtrlStatus ctrl_read_tiles(CtrlSite site, PCtrl ctrl, const CtrlTile *tiles, int count) {
    return on_tiles(site, "Ctrl_ReadTile", TileCall::read, ctrl, tiles, count,
                    [](Call &call, Tiles all) { hand_over(call, all, false); });
}

// After an error it is true, since Ctrl_ReadTile would return that error at once.
bool ctrl_test_tiles(CtrlSite site, PCtrl ctrl, const CtrlTile *tiles, int count) {
    bool ready = true;
    on_tiles(
        site, "Ctrl_TestTile", TileCall::test, ctrl, tiles, count,
        [&](Call &call, Tiles all) { ready = test_tiles(call, all); }, &ready);
    return ready;
}

CtrlStatus ctrl_discard(CtrlSite site, PCtrl ctrl, const CtrlTile *tiles, int count) {
    return on_tiles(site, "Ctrl_Discard", TileCall::discard, ctrl, tiles, count, discard);
}

CtrlStatus ctrl_free(CtrlSite site, PCtrl ctrl, const CtrlTile *tiles, int count) {
    const char *name = ctrl ? "Ctrl_Free" : "hit_tileFree";
    Tiles rest(tiles, count);
    std::vector<CtrlTile> ordinary;
    if (extension::Hooks *hooks = extension::hooks()) {
        for (const CtrlTile &tile : rest) {
            if (extension::is_stand_in(tile.view))
                extension::in_layer(site, name, [&] { hooks->free(site, tile); });
            else
                ordinary.push_back(tile);
        }
        rest = ordinary;
    }
    return guarded(site, name, [&](Runtime &runtime) {
        Call call(runtime, ctrl ? checked(ctrl) : runtime.own, site);
        free_tiles(call, rest);
    });
}
