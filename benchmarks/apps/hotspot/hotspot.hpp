// Hotspot: the temperature of a chip, step by step.
#pragma once

#include "model.hpp"

#include <apps/common/controllers.hpp>
#include <kernels/hotspot.h>

#include <ctrl/ctrl.hpp>

#include <utility>

namespace bench {

// Fill `temp` and `power`, run, and read `temp`. A later run goes on from there.
struct Hotspot {
    void step() {
        Ctrl_Launch(ctrl.device, hotspot_step, cells.threads(), model.gain, model.gx, model.gy,
                    model.gz, power, temp, next);
        std::swap(temp, next);
    }

    // With a snapshot after every step. schedules.hpp has other ways to run.
    void run(int64_t steps) {
        for (int64_t done = 0; done < steps; done++) {
            step();
            Ctrl_HostCopy(ctrl.host, HitTile_float(snapshot), HitTile_float(temp));
        }
        ctrl.sync();
    }

    Controllers ctrl;
    int64_t rows, cols;
    HotspotModel model = hotspot_model(rows, cols);
    ctrl::Extents cells{rows, cols};
    ctrl::Tile<float> power{ctrl.device, cells}, temp{ctrl.device, cells}, next{ctrl.device, cells};
    ctrl::Tile<float> snapshot{ctrl.host, cells};
};

} // namespace bench
