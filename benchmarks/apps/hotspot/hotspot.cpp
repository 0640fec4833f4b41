#include "hotspot.hpp"
#include "model.hpp"

#include <kernels/hotspot.h>

void bench::Hotspot::run(int64_t steps, int64_t snapshot_every,
                         const std::function<void(HitTile_float)> &on_snapshot) {
    const auto [gain, gx, gy, gz] = hotspot_model(rows, cols);
    for (int64_t step = 1; step <= steps; step++) {
        Ctrl_Launch(ctrl.device, hotspot_step, Ctrl_Threads(rows, cols), gain, gx, gy, gz, power,
                    temp, next);
        std::swap(temp, next);
        if (snapshot_every && step % snapshot_every == 0) {
            Ctrl_HostCopy(ctrl.host, snapshot, temp);
            if (on_snapshot)
                on_snapshot(snapshot);
        }
    }
    ctrl.sync();
}
