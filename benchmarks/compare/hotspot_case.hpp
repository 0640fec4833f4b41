// Hotspot on a square grid, as the rows that time it need it.
#pragma once

#include "row.hpp"

#include <apps/hotspot/hotspot.hpp>
#include <apps/hotspot/reference.hpp>

namespace bench {

class HotspotCase {
  public:
    // With `snapshots` the result is the last of them; without, the grid.
    HotspotCase(Controllers ctrl, int64_t side, int64_t steps, bool snapshots);

    void use_passes() { in_passes_ = true; }

    // For a baseline: rows, columns and steps; the temperatures, then the power.
    std::vector<int64_t> sizes() const { return {input_.rows, input_.cols, steps_}; }
    std::string_view input() const { return packed_input_; }

    Case against(std::vector<Peer> peers);

  private:
    double run();

    int64_t steps_;
    bool snapshots_, in_passes_ = false;
    HotspotInput input_;
    std::string packed_input_;
    HotspotReference reference_;
    Hotspot hotspot_;
};

} // namespace bench
