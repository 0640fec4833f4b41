// Sobel: edge detection on a stream of video frames.
#pragma once

#include "frame.hpp"

#include <apps/common/tile_owner.hpp>

#include <functional>
#include <string>

namespace bench {

constexpr int no_threshold = -1;

struct Plane : PlaneSize {
    HitTile_uint8_t in, out;
};

struct Frame {
    std::vector<Plane> planes;
    std::string parameters; // what a container says of this frame alone
};

// Fills each plane's `in`, or issues requests that do. False at the end of the clip.
using FrameSource = std::function<bool(Frame &)>;
// Issues requests that consume each plane's `out`.
using FrameSink = std::function<void(const Frame &)>;

class Sobel {
  public:
    // `buffers` is the number of input and of output tiles for each plane.
    Sobel(PCtrl device, const FrameLayout &layout, int buffers);

    // Returns the number of frames once all are issued. Sync the controllers to finish them.
    int64_t run(const FrameSource &source, const FrameSink &sink, int threshold = no_threshold);

  private:
    PCtrl device_;
    TileOwner own_;
    std::vector<Frame> frames_;
};

} // namespace bench
