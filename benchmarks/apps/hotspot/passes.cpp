#include "passes.hpp"
#include "model.hpp"

#include <kernels/hotspot_pass.h>

#include <string_view>

namespace bench {

bool can_run_in_passes(PCtrl device) {
    return std::string_view(Ctrl_Device(device).name).starts_with("cuda:");
}

void run_in_passes(Hotspot &hotspot, int64_t steps, int64_t snapshot_every,
                   const std::function<void(HitTile_float)> &on_snapshot) {
    auto &[ctrl, rows, cols, own, power, temp, next, snapshot] = hotspot;
    const auto [gain, gx, gy, gz] = hotspot_model(rows, cols);
    const Ctrl_Thread threads = hotspot_pass_threads(rows, cols, Ctrl_Device(ctrl.device).units);
    const int64_t period = snapshot_every ? snapshot_every : steps + 1;
    for (int64_t done = 0; done < steps;) {
        const int pass =
            std::min<int64_t>({HOTSPOT_PASS_STEPS, steps - done, period - done % period});
        Ctrl_Launch(ctrl.device, hotspot_pass, threads, pass, gain, gx, gy, gz, power, temp, next);
        std::swap(temp, next);
        done += pass;
        if (done % period == 0) {
            Ctrl_HostCopy(ctrl.host, snapshot, temp);
            if (on_snapshot)
                on_snapshot(snapshot);
        }
    }
    ctrl.sync();
}

} // namespace bench
