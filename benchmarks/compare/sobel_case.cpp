#include "sobel_case.hpp"

#include <apps/common/stopwatch.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace bench {

SobelCase::SobelCase(Controllers ctrl, PlaneSize size, int64_t distinct_frames, int64_t frames,
                     int buffers)
    : ctrl_(ctrl), distinct_frames_(distinct_frames), frames_(frames),
      clip_(yuv420_layout(size.cols, size.rows), distinct_frames), filtered_(clip_.pixels.size()),
      input_(ctrl.host, clip_.pixels), output_(ctrl.host, filtered_),
      sobel_(ctrl.device, clip_.layout, buffers) {}

Case SobelCase::against(std::vector<Peer> peers) {
    const auto result = [this] {
        return std::string(bytes_of(filtered_.data(), filtered_.size()));
    };
    return {fmt::format("Sobel {}x{}", clip_.layout[0].cols, clip_.layout[0].rows),
            frames_,
            "frame",
            {[this] { return run(); }, result},
            std::move(peers),
            [this](std::string_view found) { clip_.check(found, distinct_frames_); }};
}

double SobelCase::run() {
    std::ranges::fill(filtered_, 0);
    const Stopwatch clock;
    sobel_.run(input_.source(frames_), output_.sink());
    ctrl_.sync();
    return clock.seconds();
}

} // namespace bench
