// ctrl-bench sobel
#include "file_video.hpp"
#include "memory_video.hpp"
#include "reference.hpp"

#include <application.hpp>
#include <apps/common/progress.hpp>

#include <fmt/core.h>

#include <algorithm>

CTRL_HOST_TASK_PROTO(check_plane, 5, INVAL, int64_t, frame, INVAL, size_t, plane, INVAL, int,
                     threshold, IN, HitTile_uint8_t, in, IN, HitTile_uint8_t, out);
CTRL_HOST_TASK(check_plane, int64_t frame, size_t plane, int threshold, HitTile_uint8_t in,
               HitTile_uint8_t out) {
    const std::string mismatch =
        bench::sobel_mismatch({hit_tileDimCard(in, 0), hit_tileDimCard(in, 1)}, hit_tileData(in),
                              hit_tileData(out), threshold);
    if (!mismatch.empty())
        Ctrl_Fail("%s", fmt::format("verification failed: in frame {}, plane {}, {}", frame, plane,
                                    mismatch)
                            .c_str());
}

namespace bench {
namespace {

// One being read, one filtered, one written, and one to absorb their jitter.
constexpr int frames_in_flight = 4;
// A seeded clip repeats this many frames. It shares no factor with the above, so that a stale
// buffer holds the wrong frame.
constexpr int64_t seeded_frames = 7;
constexpr int checking_lane = 1;

struct Options {
    std::string input, output;
    int64_t width = 0, height = 0, frames = 0, threshold = no_threshold;
};

Options parse(CommandLine &line) {
    Options options;
    line.text("--input", options.input,
              "Y4M or raw 4:2:0 file, or - for a pipe; seeded if left out");
    line.text("--output", options.output,
              "File for the result, in the input's format, or - for a pipe");
    line.integer("--width", options.width, 1, longest_frame_side,
                 "Of raw or seeded frames (seeded: 1920)");
    line.integer("--height", options.height, 1, longest_frame_side,
                 "Of raw or seeded frames (seeded: 1080)");
    line.integer("--frames", options.frames, 1, 1'000'000'000'000,
                 "Stop after this many (seeded: 120)");
    line.integer("--threshold", options.threshold, 0, 32767,
                 "Give 255 where the gradient is above this, else 0");
    line.needs("--width", "--height");
    line.needs("--height", "--width");
    line.parse();
    return options;
}

// Filters all that `source` gives. `expected_frames` is only for showing progress.
void filter(const Application &app, const Controllers &ctrl, const Options &options,
            const VideoFormat &format, const FrameSource &source, int64_t expected_frames) {
    std::optional<VideoWriter> writer;
    if (!options.output.empty())
        writer.emplace(ctrl.device, options.output, format);
    const FrameSink write = writer ? writer->sink() : [&](const Frame &frame) {
        for (const Plane &plane : frame.planes)
            Ctrl_MoveFrom(ctrl.device, HitTile_uint8_t(plane.out));
    };

    // One blank frame compiles the kernel.
    Sobel(ctrl.device, {{16, 16}}, 1)
        .run([left = 1](Frame &) mutable { return left-- > 0; }, [](const Frame &) {});
    ctrl.sync();

    Sobel sobel(ctrl.device, format.layout, frames_in_flight);
    const Stopwatch clock;
    int64_t frames = 0;
    {
        Progress progress("frame", expected_frames);
        const auto sink = [&](const Frame &frame) {
            frames++;
            write(frame);
            for (size_t i = 0; app.verify && i < frame.planes.size(); i++)
                Ctrl_HostTaskOn(ctrl.device, checking_lane, check_plane, frames, i,
                                options.threshold, frame.planes[i].in, frame.planes[i].out);
            // Seeded frames are issued far ahead of the work, unless something waits.
            if (progress.visible() && options.input.empty() && frames % 64 == 0)
                ctrl.sync();
            progress.advance();
        };
        sobel.run(source, sink, options.threshold);
        ctrl.sync();
    }
    if (writer)
        writer->commit();

    const double seconds = clock.seconds();
    Report report = app.report(ctrl, seconds);
    report.add("width", format.layout.front().cols);
    report.add("height", format.layout.front().rows);
    report.add("frames", frames);
    report.add("frames_per_second", frames / seconds);
    if (options.threshold != no_threshold)
        report.add("threshold", options.threshold);
    app.print(report);
}

void require_frames(const Controllers &ctrl, const VideoFormat &format, int64_t frames,
                    const std::string &clip) {
    const PlaneSize luma = format.layout.front();
    require_memory(ctrl, double(frames) * frame_bytes(format.layout),
                   fmt::format("{}: filtering {}x{} frames", clip, luma.cols, luma.rows));
}

void filter_file(const Application &app, const Controllers &ctrl, const Options &options) {
    std::optional<PlaneSize> size;
    if (options.width)
        size = {options.height, options.width};
    VideoReader reader(options.input, size);
    require_frames(ctrl, reader.format(), 2 * frames_in_flight, options.input);
    const int64_t most = options.frames ? options.frames : INT64_MAX;
    filter(app, ctrl, options, reader.format(), reader.source(ctrl.device, most),
           std::min(most, reader.estimated_frames()));
}

void filter_seeded(const Application &app, const Controllers &ctrl, const Options &options) {
    VideoFormat format =
        options.width ? y4m_420_format(options.width, options.height) : y4m_420_format(1920, 1080);
    if (options.output.ends_with(".yuv"))
        format.header.clear();
    const int64_t frames = options.frames ? options.frames : 120;
    const int64_t distinct = std::min(frames, seeded_frames);
    require_frames(ctrl, format, 2 * frames_in_flight + distinct, "the seeded clip");
    std::vector<uint8_t> clip = seeded_clip(format.layout, distinct);
    const MemoryVideo video(ctrl.host, clip);
    filter(app, ctrl, options, format, video.source(frames), frames);
}

void run(CommandLine &line) {
    Application app(line);
    const Options options = parse(line);
    app.claim_output(options.output);
    const OpenControllers ctrl = app.open();
    if (options.input.empty())
        filter_seeded(app, ctrl, options);
    else
        filter_file(app, ctrl, options);
}

} // namespace

extern const Command sobel_command = {"Find the edges in a video", run};

} // namespace bench
