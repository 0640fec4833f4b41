// Sobel on a GPU from and to pageable memory, staging included. Ours has one buffer for a plane.
#include <apps/common/controllers.hpp>
#include <apps/common/stopwatch.hpp>
#include <apps/sobel/memory_video.hpp>
#include <compare/peer.hpp>
#include <compare/sobel_clip.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace bench {

void run_G6(const Bench &bench) {
    require_device("cuda");
    const int64_t width = bench.quick ? 175 : 1920, height = bench.quick ? 143 : 1080;
    // The clip and its result together are larger than a processor's caches.
    const int64_t distinct_frames = bench.quick ? 5 : 41, frames = 8 * distinct_frames;
    SobelClip clip(yuv420_layout(width, height), distinct_frames);
    std::vector<uint8_t> filtered(clip.pixels.size());

    const OpenControllers ctrl("cuda:0", CTRL_POLICY_ASYNC);
    const MemoryVideo input(ctrl.host, clip.pixels), output(ctrl.host, filtered);
    Sobel sobel(ctrl.device, clip.layout, 1);
    const auto run = [&] {
        std::ranges::fill(filtered, 0);
        const Stopwatch clock;
        sobel.run(input.source(frames), output.sink());
        ctrl.sync();
        return clock.seconds();
    };
    const auto result = [&] { return std::string(bytes_of(filtered.data(), filtered.size())); };

    const auto cuda = [&](const char *workload) {
        // By default its many streams would share eight hardware queues.
        return baseline("cuda", workload, {width, height, frames}, clip.bytes(),
                        {"CUDA_DEVICE_MAX_CONNECTIONS=32"});
    };
    bench.measure({fmt::format("Sobel {}x{}, pageable memory", width, height),
                   frames,
                   "frame",
                   {run, result},
                   {{"stream CUDA, one thread", 2, cuda("sobel")},
                    {"best hand-written CUDA", 0.95, cuda("sobel-threaded")}},
                   [&](std::string_view found) { clip.check(found, distinct_frames); }});
}

} // namespace bench
