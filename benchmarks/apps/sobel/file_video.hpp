// Y4M and raw video files, as a source and a sink. Bytes go straight into and out of the tiles.
#pragma once

#include "sobel.hpp"
#include "y4m.hpp"

#include <apps/common/input_file.hpp>
#include <apps/common/output_file.hpp>

#include <optional>

namespace bench {

class VideoReader {
  public:
    // Reads Y4M, or else raw 4:2:0 if `size`, that of the luma plane, is given.
    explicit VideoReader(const std::string &path, std::optional<PlaneSize> size = {});

    const VideoFormat &format() const { return format_; }
    // The number of frames that the file's size suggests; 0 for a pipe.
    int64_t estimated_frames() const;

    // Reads on the calling thread, which alone can tell the loop that the clip has ended.
    FrameSource source(PCtrl device, int64_t most_frames = INT64_MAX);

  private:
    std::string read_line(const std::string &what, size_t limit);
    void read_y4m_header(std::optional<PlaneSize> size);
    void read_frame(PCtrl device, Frame &frame);

    InputFile file_;
    VideoFormat format_;
    int64_t frames_read_ = 0;
};

// Writes in host tasks, beside the reading and the filtering.
class VideoWriter {
  public:
    VideoWriter(PCtrl device, const std::string &path, const VideoFormat &format);
    ~VideoWriter();

    FrameSink sink();
    // Waits for the writes, and only then makes the file appear.
    void commit();

  private:
    PCtrl device_;
    OutputFile file_;
    bool y4m_;
};

} // namespace bench
