// What the two versions of Sobel share.
#pragma once

#include "device.hpp"

#include <apps/sobel/frame.hpp>

#include <functional>

namespace bench::opencl {

// Each is called for the frames of the clip in order.
using FrameSource = std::function<void(uint8_t *, size_t)>;
using FrameSink = std::function<void(const uint8_t *, size_t)>;

// Its planes travel together, since each command costs the host microseconds.
struct Frame {
    Frame(Device &on, FrameLayout planes) : device(on), layout(std::move(planes)) {}

    void start(const FrameSource &source, int threshold) {
        source(in.open(queue), in.bytes);
        in.send(queue);
        int first = 0;
        for (const PlaneSize &plane : layout) {
            device.launch(queue, plane.rows, plane.cols, nullptr, threshold, in.buffer, out.buffer,
                          first, int(plane.rows), int(plane.cols));
            first += int(plane.bytes());
        }
        out.fetch(queue);
    }

    void finish(const FrameSink &sink) {
        out.fetched.wait();
        sink(out.host, out.bytes);
        out.release(queue);
    }

    Device &device;
    FrameLayout layout;
    cl::CommandQueue queue{device.context};
    Array<uint8_t> in{device, queue, size_t(frame_bytes(layout))};
    Array<uint8_t> out{device, queue, in.bytes};
};

} // namespace bench::opencl
