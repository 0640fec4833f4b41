#include "spike_case.hpp"

#include <apps/common/stopwatch.hpp>

namespace bench {

// Every key has more readings than a window holds, so the passes after the first are alike.
SpikeCase::SpikeCase(Controllers ctrl, int64_t keys, int64_t tuples)
    : readings_(seeded_readings(ctrl.host, keys, tuples)),
      stream_(ctrl.device, {keys},
              [this](Readings part) { spikes_.insert(spikes_.end(), part.begin(), part.end()); }) {
    reference_.see(readings_);
    reference_.forget_spikes();
    reference_.see(readings_);
    run();
}

double SpikeCase::run() {
    spikes_.clear();
    const Stopwatch clock;
    stream_.push(readings_);
    stream_.sync();
    return clock.seconds();
}

Case SpikeCase::against(const std::string &name, const Peer &peer) {
    return {name,
            std::ssize(readings_),
            "tuple",
            {[this] { return run(); },
             [this] { return std::string(bytes_of(spikes_.data(), spikes_.size())); }},
            {peer},
            [this](std::string_view found) {
                const size_t count = found.size() / sizeof(Reading);
                reference_.check({values_in<Reading>(found, count), count});
            }};
}

} // namespace bench
