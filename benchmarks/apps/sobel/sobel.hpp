// Sobel: edge detection on a stream of video frames.
#pragma once

#include "frame.hpp"

#include <kernels/sobel.h>

#include <ctrl/ctrl.hpp>

#include <functional>
#include <string>

namespace bench {

constexpr int no_threshold = -1;

struct Plane : PlaneSize {
    ctrl::Tile<uint8_t> in{{rows, cols}}, out{{rows, cols}};
};

struct Frame {
    std::vector<Plane> planes;
    std::string parameters; // what a container says of this frame alone
};

// Fills each plane's `in`, or issues requests that do. False at the end of the clip.
using FrameSource = std::function<bool(Frame &)>;
// Issues requests that consume each plane's `out`.
using FrameSink = std::function<void(const Frame &)>;

struct Sobel {
    // `buffers` is the number of input and of output tiles for each plane.
    Sobel(PCtrl on, const FrameLayout &layout, int buffers) : device(on), ring(buffers) {
        for (Frame &frame : ring)
            for (const PlaneSize &size : layout)
                frame.planes.push_back({size});
    }

    // Returns the number of frames once all are issued. Sync the controllers to finish them.
    int64_t run(const FrameSource &source, const FrameSink &sink, int threshold = no_threshold) {
        for (int64_t count = 0;; count++) {
            Frame &frame = ring[count % ring.size()];
            if (!source(frame))
                return count;
            for (const Plane &plane : frame.planes)
                Ctrl_Launch(device, sobel_filter, Ctrl_Threads(plane.rows, plane.cols), threshold,
                            plane.in, plane.out);
            sink(frame);
        }
    }

    PCtrl device;
    std::vector<Frame> ring;
};

} // namespace bench
