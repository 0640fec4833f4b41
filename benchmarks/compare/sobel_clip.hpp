// A seeded clip, and the check of what a side made of it.
#pragma once

#include <apps/sobel/frame.hpp>

#include <string>
#include <string_view>

namespace bench {

class SobelClip {
  public:
    SobelClip(FrameLayout frame_layout, int64_t frames);

    std::string_view bytes() const;

    // Throws unless `result` is `frames` filtered frames, going round the clip.
    void check(std::string_view result, int64_t frames);

    const FrameLayout layout;
    std::vector<uint8_t> pixels;

  private:
    // For each frame of the clip, a result that has passed the reference, which is slow.
    std::vector<std::string> proven_;
};

} // namespace bench
