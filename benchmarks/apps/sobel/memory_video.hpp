// A clip in pageable memory, as a source or a sink.
#pragma once

#include "sobel.hpp"

#include <apps/common/tile_owner.hpp>

#include <span>

namespace bench {

class MemoryVideo {
  public:
    // `clip` holds whole frames, and outlives this object. Sync `host` before reading it.
    MemoryVideo(PCtrl host, std::span<uint8_t> clip);

    // Each starts at the first frame, and goes round again after the last.
    FrameSource source(int64_t frames) const;
    FrameSink sink() const;

  private:
    HitTile_uint8_t take(int64_t &position, const PlaneSize &plane) const;

    PCtrl host_;
    TileOwner own_;
    HitTile_uint8_t clip_;
};

} // namespace bench
