// Spike detection of readings in the host's memory, as a case.
#pragma once

#include "row.hpp"

#include <apps/common/controllers.hpp>
#include <apps/spike/reference.hpp>

namespace bench {

// A run is one more pass over the readings, whose windows begin as the pass before left them.
class SpikeCase {
  public:
    SpikeCase(Controllers ctrl, int64_t keys, int64_t tuples);

    std::string_view input() const { return bytes_of(readings_.data(), readings_.size()); }
    Case against(const std::string &name, const Peer &peer);

  private:
    double run();

    std::vector<Reading> readings_, spikes_;
    SpikeReference reference_;
    SpikeStream stream_;
};

} // namespace bench
