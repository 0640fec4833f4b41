// Hotspot with several steps for each pass over memory.
#pragma once

#include "hotspot.hpp"

namespace bench {

bool can_run_in_passes(PCtrl device);

// As Hotspot::run.
void run_in_passes(Hotspot &hotspot, int64_t steps, int64_t snapshot_every = 0,
                   const std::function<void(HitTile_float)> &on_snapshot = {});

} // namespace bench
