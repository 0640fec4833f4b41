// Hotspot with snapshots at any period, and with one step or several for each pass over memory.
#pragma once

#include "hotspot.hpp"

#include <functional>

namespace bench {

// Returns when the work is done. Unless `snapshot_every` is 0, the host copies the grid into
// `snapshot` that often, and `on_snapshot` may then issue requests on it.
void run_in_steps(Hotspot &hotspot, int64_t steps, int64_t snapshot_every = 0,
                  const std::function<void(HitTile_float)> &on_snapshot = {});

bool can_run_in_passes(PCtrl device);

// As run_in_steps.
void run_in_passes(Hotspot &hotspot, int64_t steps, int64_t snapshot_every = 0,
                   const std::function<void(HitTile_float)> &on_snapshot = {});

} // namespace bench
