// What the two versions of Hotspot share.
#pragma once

#include "copy_rows.hpp"
#include "device.hpp"

#include <apps/hotspot/model.hpp>

namespace bench::opencl {

// Fill and send `power` and `grids[0]`, then run.
struct Hotspot {
    Hotspot(Device &on, int height, int width, int depth) : device(on), rows(height), cols(width) {
        for (int i = 0; i < depth; i++)
            grids.emplace_back(device, compute, cells);
    }

    Array<float> &grid(int64_t step) { return grids[step % grids.size()]; }

    void launch(int64_t step, cl::Event *done) {
        device.launch(compute, rows, cols, done, model.gain, model.gx, model.gy, model.gz,
                      power.buffer, grid(step - 1).buffer, grid(step).buffer, rows, cols);
    }

    void take_snapshot(int64_t step) {
        grid(step).fetched.wait();
        copy_rows(snapshot.data(), grid(step).host, rows, cols);
        grid(step).release(compute);
    }

    Device &device;
    int rows, cols;
    size_t cells = size_t(rows) * cols;
    HotspotModel model = hotspot_model(rows, cols);
    cl::CommandQueue compute{device.context};
    Array<float> power{device, compute, cells};
    std::vector<Array<float>> grids;
    std::vector<float> snapshot = std::vector<float>(cells);
};

} // namespace bench::opencl
