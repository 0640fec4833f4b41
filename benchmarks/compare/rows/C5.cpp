// Sobel on the CPU from file to file, against ffmpeg. Each side is timed as a whole process.
#include <apps/common/output_file.hpp>
#include <compare/peer.hpp>
#include <compare/process.hpp>
#include <compare/read_file.hpp>
#include <compare/scratch_folder.hpp>
#include <compare/sobel_clip.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace bench {
namespace {

// `command` is followed by the path of the file that it makes.
Side command_side(std::vector<std::string> command, const std::string &output) {
    command.push_back(output);
    const auto run = [=] {
        std::filesystem::remove(output);
        return time_command(command);
    };
    return {run, [=] { return read_file(output); }};
}

// ffmpeg mirrors the picture at its edges, where we give 0.
std::string without_borders(std::string clip, const FrameLayout &layout) {
    const char *const end = clip.data() + clip.size();
    for (char *row = clip.data(); end - row >= frame_bytes(layout);)
        for (const auto [rows, cols] : layout)
            for (int64_t i = 0; i < rows; i++, row += cols) {
                row[0] = row[cols - 1] = 0;
                if (i == 0 || i == rows - 1)
                    std::fill_n(row, cols, 0);
            }
    return clip;
}

} // namespace

void run_C5(const Bench &bench) {
    const int64_t width = bench.quick ? 176 : 1920, height = bench.quick ? 144 : 1080;
    constexpr int64_t distinct_frames = 5;
    const int64_t laps = bench.quick ? 2 : 24, frames = laps * distinct_frames;
    SobelClip clip(yuv420_layout(width, height), distinct_frames);

    const ScratchFolder folder;
    const std::string input = folder.path() + "/input.yuv";
    OutputFile file(input);
    for (int64_t lap = 0; lap < laps; lap++)
        file.write(clip.bytes());
    file.commit();

    const Side ours = command_side({own_executable(), "sobel", "--device", "cpu", "--width",
                                    std::to_string(width), "--height", std::to_string(height),
                                    "--input", input, "--output"},
                                   folder.path() + "/ours.yuv");
    const std::string size = fmt::format("{}x{}", width, height);
    const Side ffmpeg = command_side({"ffmpeg", "-nostdin", "-loglevel", "error", "-f", "rawvideo",
                                      "-pixel_format", "yuv420p", "-video_size", size, "-i", input,
                                      "-vf", "sobel", "-f", "rawvideo"},
                                     folder.path() + "/ffmpeg.yuv");
    const auto start_ffmpeg = [&]() -> Side {
        return {ffmpeg.run, [&] { return without_borders(ffmpeg.result(), clip.layout); }};
    };
    bench.measure({"Sobel " + size + ", file to file",
                   frames,
                   "frame",
                   ours,
                   {{"ffmpeg", 3, start_ffmpeg}},
                   [&](std::string_view found) { clip.check(found, frames); }});
}

} // namespace bench
