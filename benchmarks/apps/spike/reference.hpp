// Spike detection as a plain serial loop, in double.
#pragma once

#include "spike.hpp"

#include <array>

namespace bench {

class SpikeReference {
  public:
    void see(Readings readings);
    // Keeps the windows, and no longer expects the spikes so far.
    void forget_spikes();

    // These throw unless they are given the spikes, each key's in their order. A reading within a
    // float's rounding of the threshold may be among them or not.
    void check(Readings found) const;
    void check(const SpikeDigest &found) const;

  private:
    struct Spike {
        float value;
        bool is_spike, is_sure;
    };
    struct Key {
        std::array<float, spike_window> window{};
        int64_t seen = 0;
        std::vector<Spike> spikes;
    };

    std::vector<Key> keys_;
};

} // namespace bench
