// Sobel, one operation at a time.
#pragma once

#include "sobel.hpp"

namespace bench::opencl {

struct SyncSobel {
    SyncSobel(Device &device, const FrameLayout &layout) : frame(device, layout) {}

    void run(int64_t frames, const FrameSource &source, const FrameSink &sink, int threshold) {
        for (int64_t i = 0; i < frames; i++) {
            frame.start(source, threshold);
            frame.finish(sink);
        }
    }

    Frame frame;
};

} // namespace bench::opencl
