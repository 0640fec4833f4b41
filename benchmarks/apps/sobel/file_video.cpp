#include "file_video.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace {

constexpr size_t longest_header = 4096;

// A frame's first line travels by value, since the reader moves on before it is written.
struct FrameLine {
    char text[256];
    size_t size;
};

} // namespace

CTRL_HOST_TASK_PROTO(write_frame_line, 2, INVAL, bench::OutputFile *, file, INVAL, FrameLine, line);
CTRL_HOST_TASK(write_frame_line, bench::OutputFile *file, FrameLine line) {
    file->write({line.text, line.size});
}

CTRL_HOST_TASK_PROTO(write_plane, 2, INVAL, bench::OutputFile *, file, IN, HitTile_uint8_t, plane);
CTRL_HOST_TASK(write_plane, bench::OutputFile *file, HitTile_uint8_t plane) {
    const size_t bytes = hit_tileDimCard(plane, 0) * hit_tileDimCard(plane, 1);
    file->write({reinterpret_cast<const char *>(hit_tileData(plane)), bytes});
}

namespace bench {

VideoReader::VideoReader(const std::string &path, std::optional<PlaneSize> size) : file_(path) {
    if (file_.at_end())
        file_.fail("is empty");
    if (file_.starts_with(y4m_signature))
        read_y4m_header(size);
    else if (size)
        format_.layout = yuv420_layout(size->cols, size->rows);
    else
        file_.fail("is not Y4M: it does not begin with YUV4MPEG2. For raw 4:2:0 give --width and "
                   "--height; convert anything else with ffmpeg's -f yuv4mpegpipe");
    // A wrong size must not cost the memory that it asks for.
    if (const int64_t bytes = frame_bytes(format_.layout); file_.size() > 0 && file_.size() < bytes)
        file_.fail(fmt::format("has {} bytes, and one frame of {}x{} has {}: {}", file_.size(),
                               format_.layout.front().cols, format_.layout.front().rows, bytes,
                               format_.header.empty() ? "check --width and --height"
                                                      : "it is cut short, or its header is wrong"));
}

void VideoReader::read_y4m_header(std::optional<PlaneSize> size) {
    try {
        format_ = parse_y4m_header(read_line("the header", longest_header));
    } catch (const std::invalid_argument &error) {
        file_.fail(fmt::format("in the header, {}", error.what()));
    }
    const PlaneSize luma = format_.layout.front();
    if (size && (size->rows != luma.rows || size->cols != luma.cols))
        file_.fail(fmt::format("is Y4M of {}x{}, not {}x{}; leave out --width and --height",
                               luma.cols, luma.rows, size->cols, size->rows));
    if (file_.at_end())
        file_.fail("has a header and no frames");
}

int64_t VideoReader::estimated_frames() const {
    const int64_t marker = format_.header.empty() ? 0 : y4m_frame_marker.size() + 1;
    return file_.size() / (marker + frame_bytes(format_.layout));
}

FrameSource VideoReader::source(PCtrl device, int64_t most_frames) {
    return [this, device, most_frames](Frame &frame) {
        if (frames_read_ == most_frames || file_.at_end())
            return false;
        frames_read_++;
        read_frame(device, frame);
        return true;
    };
}

std::string VideoReader::read_line(const std::string &what, size_t limit) {
    std::string line;
    for (int byte = file_.get(); byte != '\n'; byte = file_.get()) {
        if (byte == EOF)
            file_.fail(fmt::format("ends inside {}", what));
        if (line.size() + 1 == limit)
            file_.fail(fmt::format("{} is longer than {} bytes", what, limit));
        line += char(byte);
    }
    return line;
}

void VideoReader::read_frame(PCtrl device, Frame &frame) {
    const bool y4m = !format_.header.empty();
    if (y4m) {
        if (!file_.starts_with(y4m_frame_marker))
            file_.fail(
                fmt::format("frame {} does not begin with FRAME: the file is damaged, or its "
                            "header gives the wrong size or colour space",
                            frames_read_));
        const std::string what = fmt::format("the first line of frame {}", frames_read_);
        frame.parameters = read_line(what, sizeof(FrameLine::text)).substr(y4m_frame_marker.size());
    }
    int64_t bytes = 0;
    for (const Plane &plane : frame.planes) {
        const HitTile_uint8_t in = plane.in;
        Ctrl_WaitTile(device, in);
        bytes += file_.read(in.data, plane.bytes());
    }
    if (bytes < frame_bytes(format_.layout))
        file_.fail(fmt::format("frame {} ends after {} of its {} bytes{}", frames_read_, bytes,
                               frame_bytes(format_.layout),
                               y4m ? "" : "; check --width and --height"));
}

VideoWriter::VideoWriter(PCtrl device, const std::string &path, const VideoFormat &format)
    : device_(device), file_(path), y4m_(!format.header.empty()) {
    if (y4m_)
        file_.write(format.header + '\n');
}

VideoWriter::~VideoWriter() {
    // Tasks that are still queued point to file_.
    Ctrl_GlobalSync(device_);
}

FrameSink VideoWriter::sink() {
    return [this](const Frame &frame) {
        if (y4m_) {
            FrameLine line{};
            line.size = fmt::format("{}{}\n", y4m_frame_marker, frame.parameters)
                            .copy(line.text, sizeof line.text);
            Ctrl_HostTask(device_, write_frame_line, &file_, line);
        }
        for (const Plane &plane : frame.planes)
            Ctrl_HostTask(device_, write_plane, &file_, plane.out);
    };
}

void VideoWriter::commit() {
    if (Ctrl_GlobalSync(device_) != CTRL_OK)
        throw std::runtime_error(Ctrl_LastError());
    file_.commit();
}

} // namespace bench
