// Sobel from one clip in pageable memory to another, as the rows that time it need it.
#pragma once

#include "row.hpp"
#include "sobel_clip.hpp"

#include <apps/common/controllers.hpp>
#include <apps/sobel/memory_video.hpp>

namespace bench {

class SobelCase {
  public:
    // A run filters `frames`, going round a clip of `distinct_frames`.
    SobelCase(Controllers ctrl, PlaneSize size, int64_t distinct_frames, int64_t frames,
              int buffers);

    std::string_view input() const { return clip_.bytes(); }

    Case against(std::vector<Peer> peers);

  private:
    double run();

    Controllers ctrl_;
    int64_t distinct_frames_, frames_;
    SobelClip clip_;
    std::vector<uint8_t> filtered_;
    MemoryVideo input_, output_;
    Sobel sobel_;
};

} // namespace bench
