#include "hotspot_case.hpp"

#include <apps/common/stopwatch.hpp>
#include <apps/hotspot/schedules.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace bench {

HotspotCase::HotspotCase(Controllers ctrl, int64_t side, int64_t steps, bool snapshots)
    : steps_(steps), snapshots_(snapshots), input_(seeded_hotspot(side, side)),
      reference_(input_, steps), hotspot_{ctrl, side, side} {
    for (const std::vector<float> *grid : {&input_.temp, &input_.power})
        packed_input_ += bytes_of(grid->data(), grid->size());
    std::ranges::copy(input_.power, hotspot_.power.data());
}

// On every side the input is on the device before the clock starts.
double HotspotCase::run() {
    std::ranges::copy(input_.temp, hotspot_.temp.data());
    if (snapshots_)
        std::fill_n(hotspot_.snapshot.data(), input_.temp.size(), 0);
    Ctrl_MoveTo(hotspot_.ctrl.device, HitTile_float(hotspot_.temp), HitTile_float(hotspot_.power));
    hotspot_.ctrl.sync();
    const Stopwatch clock;
    if (in_passes_)
        run_in_passes(hotspot_, steps_, snapshots_ ? 1 : 0);
    else if (snapshots_)
        hotspot_.run(steps_);
    else
        run_in_steps(hotspot_, steps_);
    return clock.seconds();
}

Case HotspotCase::against(std::vector<Peer> peers) {
    const size_t cells = input_.temp.size();
    const auto result = [this, cells] {
        const HitTile_float grid = snapshots_ ? hotspot_.snapshot : hotspot_.temp;
        return std::string(bytes_of(&hitGet(grid, 0), cells));
    };
    const auto check = [this, cells](std::string_view bytes) {
        reference_.check({values_in<float>(bytes, cells), cells});
    };
    return {
        fmt::format("Hotspot {0}x{0}{1}", input_.rows, snapshots_ ? ", a snapshot every step" : ""),
        steps_,
        "step",
        {[this] { return run(); }, result},
        std::move(peers),
        check};
}

} // namespace bench
