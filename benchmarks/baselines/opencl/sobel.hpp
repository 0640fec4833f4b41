// What the two versions of Sobel share.
#pragma once

#include "device.hpp"

#include <apps/sobel/frame.hpp>

#include <functional>

namespace bench::opencl {

// Each is called for the planes of the clip in order.
using PlaneSource = std::function<void(PlaneSize, uint8_t *)>;
using PlaneSink = std::function<void(PlaneSize, const uint8_t *)>;

struct Plane {
    Plane(Device &on, PlaneSize plane) : device(on), size(plane) {}

    void start(const PlaneSource &source, int threshold) {
        source(size, in.open(queue));
        in.send(queue);
        device.launch(queue, size.rows, size.cols, nullptr, threshold, in.buffer, out.buffer,
                      int(size.rows), int(size.cols));
        out.fetch(queue);
    }

    void finish(const PlaneSink &sink) {
        out.fetched.wait();
        sink(size, out.host);
        out.release(queue);
    }

    Device &device;
    PlaneSize size;
    cl::CommandQueue queue{device.context};
    Array<uint8_t> in{device, queue, size_t(size.bytes())};
    Array<uint8_t> out{device, queue, size_t(size.bytes())};
};

} // namespace bench::opencl
