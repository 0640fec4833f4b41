// A seeded clip, and the check of what a side made of it.
#pragma once

#include <apps/sobel/sobel.hpp>

#include <string>
#include <string_view>

namespace bench {

class SobelClip {
  public:
    SobelClip(FrameLayout frame_layout, int64_t frames, int threshold = no_threshold);

    std::string_view bytes() const;
    std::string_view frame(int64_t number) const; // going round the clip

    // Throws unless `result` is `frames` filtered frames, going round the clip.
    void check(std::string_view result, int64_t frames);
    void check_frame(std::string_view found, int64_t number);

    const FrameLayout layout;
    std::vector<uint8_t> pixels;

  private:
    int threshold_;
    // For each frame of the clip, a result that has passed the reference, which is slow.
    std::vector<std::string> proven_;
};

} // namespace bench
