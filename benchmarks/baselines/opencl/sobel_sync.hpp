// Sobel, one operation at a time.
#pragma once

#include "sobel.hpp"

namespace bench::opencl {

struct SyncSobel {
    SyncSobel(Device &device, const FrameLayout &layout) {
        for (const PlaneSize &size : layout)
            planes.emplace_back(device, size);
    }

    void run(int64_t frames, const PlaneSource &source, const PlaneSink &sink, int threshold) {
        for (int64_t frame = 0; frame < frames; frame++)
            for (Plane &plane : planes) {
                plane.start(source, threshold);
                plane.finish(sink);
            }
    }

    std::vector<Plane> planes;
};

} // namespace bench::opencl
