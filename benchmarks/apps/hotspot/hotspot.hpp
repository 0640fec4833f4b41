// Hotspot: the temperature of a chip, step by step.
#pragma once

#include "model.hpp"

#include <apps/common/controllers.hpp>
#include <kernels/hotspot.h>

#include <utility>

namespace bench {

// Fill `temp` and `power`, run, and read `temp`. A later run goes on from there.
struct Hotspot : boost::noncopyable {
    Hotspot(Controllers on, int64_t height, int64_t width) : ctrl(on), rows(height), cols(width) {}
    ~Hotspot() { Ctrl_Free(ctrl.device, power, temp, next, snapshot); }

    void step() {
        Ctrl_Launch(ctrl.device, hotspot_step, Ctrl_Threads(rows, cols), model.gain, model.gx,
                    model.gy, model.gz, power, temp, next);
        std::swap(temp, next);
    }

    // With a snapshot after every step. schedules.hpp has other ways to run.
    void run(int64_t steps) {
        for (int64_t done = 0; done < steps; done++) {
            step();
            Ctrl_HostCopy(ctrl.host, snapshot, temp);
        }
        ctrl.sync();
    }

    Controllers ctrl;
    int64_t rows, cols;
    HotspotModel model = hotspot_model(rows, cols);
    HitTile_float power = Ctrl_Alloc(ctrl.device, float, hitNewShapeSize(rows, cols));
    HitTile_float temp = Ctrl_Alloc(ctrl.device, float, hitNewShapeSize(rows, cols));
    HitTile_float next = Ctrl_Alloc(ctrl.device, float, hitNewShapeSize(rows, cols));
    HitTile_float snapshot = Ctrl_Alloc(ctrl.host, float, hitNewShapeSize(rows, cols));
};

} // namespace bench
