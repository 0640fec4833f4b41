// Sobel with a ring of planes in flight, each on a queue of its own.
#pragma once

#include "sobel.hpp"

namespace bench::opencl {

struct AsyncSobel {
    static constexpr int depth = 2; // in frames

    AsyncSobel(Device &device, const FrameLayout &layout) {
        for (int i = 0; i < depth; i++)
            for (const PlaneSize &size : layout)
                ring.emplace_back(device, size);
    }

    void run(int64_t frames, const PlaneSource &source, const PlaneSink &sink, int threshold) {
        const size_t planes = frames * ring.size() / depth;
        for (size_t i = 0; i < planes + ring.size(); i++) {
            Plane &plane = ring[i % ring.size()];
            if (i >= ring.size())
                plane.finish(sink);
            if (i < planes)
                plane.start(source, threshold);
        }
    }

    std::vector<Plane> ring;
};

} // namespace bench::opencl
