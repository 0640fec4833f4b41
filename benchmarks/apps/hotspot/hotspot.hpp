// Hotspot: the temperature of a chip, step by step.
#pragma once

#include <apps/common/controllers.hpp>
#include <apps/common/tile_owner.hpp>

#include <functional>

namespace bench {

// Fill `temp` and `power`, run, and read `temp`. A later run goes on from there.
struct Hotspot {
    Controllers ctrl;
    int64_t rows, cols;
    TileOwner own{};
    HitTile_float power = own(Ctrl_Alloc(ctrl.device, float, hitNewShapeSize(rows, cols)));
    HitTile_float temp = own(Ctrl_Alloc(ctrl.device, float, hitNewShapeSize(rows, cols)));
    HitTile_float next = own(Ctrl_Alloc(ctrl.device, float, hitNewShapeSize(rows, cols)));
    HitTile_float snapshot = own(Ctrl_Alloc(ctrl.host, float, hitNewShapeSize(rows, cols)));

    // Returns when the work is done. Unless `snapshot_every` is 0, the host copies the grid into
    // `snapshot` that often, and `on_snapshot` may then issue requests on it.
    void run(int64_t steps, int64_t snapshot_every = 0,
             const std::function<void(HitTile_float)> &on_snapshot = {});
};

} // namespace bench
