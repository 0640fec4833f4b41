#include "sobel.hpp"

#include <kernels/sobel.h>

bench::Sobel::Sobel(PCtrl device, const FrameLayout &layout, int buffers)
    : device_(device), frames_(buffers) {
    for (Frame &frame : frames_)
        for (const PlaneSize &size : layout) {
            const HitShape shape = hitNewShapeSize(size.rows, size.cols);
            frame.planes.push_back({size, own_(Ctrl_Alloc(device, uint8_t, shape)),
                                    own_(Ctrl_Alloc(device, uint8_t, shape))});
        }
}

int64_t bench::Sobel::run(const FrameSource &source, const FrameSink &sink, int threshold) {
    for (int64_t count = 0;; count++) {
        Frame &frame = frames_[count % frames_.size()];
        if (!source(frame))
            return count;
        for (const Plane &plane : frame.planes)
            Ctrl_Launch(device_, sobel_filter, Ctrl_Threads(plane.rows, plane.cols), threshold,
                        plane.in, plane.out);
        sink(frame);
    }
}
