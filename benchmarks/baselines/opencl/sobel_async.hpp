// Sobel with a ring of frames in flight, each on a queue of its own.
#pragma once

#include "sobel.hpp"

namespace bench::opencl {

struct AsyncSobel {
    static constexpr int depth = 3;

    AsyncSobel(Device &device, const FrameLayout &layout) {
        for (int i = 0; i < depth; i++)
            ring.emplace_back(device, layout);
    }

    void run(int64_t frames, const FrameSource &source, const FrameSink &sink, int threshold) {
        for (int64_t i = 0; i < frames + depth; i++) {
            if (i >= depth)
                ring[i % depth].finish(sink);
            if (i < frames)
                ring[i % depth].start(source, threshold);
        }
    }

    std::vector<Frame> ring;
};

} // namespace bench::opencl
