// The header of a Y4M stream.
#pragma once

#include "frame.hpp"

#include <string>
#include <string_view>

namespace bench {

constexpr std::string_view y4m_signature = "YUV4MPEG2";
constexpr std::string_view y4m_frame_marker = "FRAME";
constexpr int64_t longest_frame_side = 32768;

struct VideoFormat {
    FrameLayout layout;
    std::string header; // Y4M's first line, without its end; empty for raw video
};

// Throws std::invalid_argument with the cause.
VideoFormat parse_y4m_header(const std::string &header);

VideoFormat y4m_420_format(int64_t width, int64_t height);

} // namespace bench
