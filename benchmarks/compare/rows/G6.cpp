// Sobel on a GPU from and to pageable memory, staging included. Ours has one buffer for a plane.
#include <compare/peer.hpp>
#include <compare/sobel_case.hpp>

namespace bench {

void run_G6(const Bench &bench) {
    require_device("cuda");
    const int64_t width = bench.quick ? 175 : 1920, height = bench.quick ? 143 : 1080;
    // The clip and its result together are larger than a processor's caches.
    const int64_t distinct_frames = bench.quick ? 5 : 41, frames = 8 * distinct_frames;
    const OpenControllers ctrl("cuda:0", CTRL_POLICY_ASYNC);
    SobelCase ours(ctrl, {height, width}, distinct_frames, frames, 1);

    const auto cuda = [&](const char *workload) {
        // By default its many streams would share eight hardware queues.
        return baseline("cuda", workload, {width, height, frames}, ours.input(),
                        {"CUDA_DEVICE_MAX_CONNECTIONS=32"});
    };
    Case the_case = ours.against({{"stream CUDA, one thread", 2, cuda("sobel")},
                                  {"best hand-written CUDA", 0.95, cuda("sobel-threaded")}});
    the_case.name += ", pageable memory";
    bench.measure(the_case);
}

} // namespace bench
