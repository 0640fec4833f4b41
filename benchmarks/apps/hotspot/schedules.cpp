#include "schedules.hpp"

#include <apps/common/devices.hpp>
#include <kernels/hotspot_pass.h>

namespace bench {
namespace {

// `launch(most)` issues from 1 to `most` steps, and returns how many.
template <class Launch>
void run_schedule(Hotspot &hotspot, int64_t steps, int64_t snapshot_every,
                  const std::function<void(HitTile_float)> &on_snapshot, const Launch &launch) {
    const int64_t period = snapshot_every ? snapshot_every : steps + 1;
    for (int64_t done = 0; done < steps;) {
        done += launch(std::min(steps - done, period - done % period));
        if (done % period == 0) {
            Ctrl_HostCopy(hotspot.ctrl.host, HitTile_float(hotspot.snapshot),
                          HitTile_float(hotspot.temp));
            if (on_snapshot)
                on_snapshot(hotspot.snapshot);
        }
    }
    hotspot.ctrl.sync();
}

} // namespace

void run_in_steps(Hotspot &hotspot, int64_t steps, int64_t snapshot_every,
                  const std::function<void(HitTile_float)> &on_snapshot) {
    run_schedule(hotspot, steps, snapshot_every, on_snapshot, [&](int64_t /*most*/) {
        hotspot.step();
        return 1;
    });
}

bool can_run_in_passes(PCtrl device) {
    return is_one_device_of(device, "cuda");
}

void run_in_passes(Hotspot &hotspot, int64_t steps, int64_t snapshot_every,
                   const std::function<void(HitTile_float)> &on_snapshot) {
    PCtrl device = hotspot.ctrl.device;
    const HotspotModel &model = hotspot.model;
    const Ctrl_Thread threads =
        hotspot_pass_threads(hotspot.rows, hotspot.cols, Ctrl_Device(device).units);
    run_schedule(hotspot, steps, snapshot_every, on_snapshot, [&](int64_t most) {
        const int pass = std::min<int64_t>(HOTSPOT_PASS_STEPS, most);
        Ctrl_Launch(device, hotspot_pass, threads, pass, model.gain, model.gx, model.gy, model.gz,
                    hotspot.power, hotspot.temp, hotspot.next);
        std::swap(hotspot.temp, hotspot.next);
        return pass;
    });
}

} // namespace bench
