#include "reference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace bench {

void SpikeReference::see(Readings readings) {
    for (const auto [number, value] : readings) {
        if (number >= keys_.size())
            keys_.resize(number + size_t{1});
        Key &key = keys_[number];
        key.window[key.seen++ % spike_window] = value;
        double sum = 0, magnitude = 0;
        for (const double one : key.window) {
            sum += one;
            magnitude += std::abs(one);
        }
        const double count = std::min<int64_t>(key.seen, spike_window), mean = sum / count;
        const double excess = std::abs(value - mean) - mean / 40,
                     rounding = 1e-6 * magnitude / count;
        // At the threshold itself, a double's rounding must not make a spike.
        if (excess > -rounding)
            key.spikes.push_back({value, excess > 1e-6 * rounding, excess > rounding});
    }
}

void SpikeReference::forget_spikes() {
    for (Key &key : keys_)
        key.spikes.clear();
}

// A doubtful spike may have the value of a sure one after it, so every way to match is followed.
void SpikeReference::check(Readings found) const {
    std::vector<std::vector<float>> values(keys_.size());
    for (const auto [key, value] : found) {
        if (key >= keys_.size())
            throw std::runtime_error(
                fmt::format("verification failed: no reading has the key {}", key));
        values[key].push_back(value);
    }
    for (size_t key = 0; key < keys_.size(); key++) {
        std::vector<size_t> matched{0}, next;
        for (const Spike &spike : keys_[key].spikes) {
            next.clear();
            for (const size_t count : matched) {
                if (!spike.is_sure && (next.empty() || next.back() != count))
                    next.push_back(count);
                if (count < values[key].size() && values[key][count] == spike.value)
                    next.push_back(count + 1);
            }
            matched.swap(next);
        }
        if (matched.empty() || matched.back() != values[key].size())
            throw std::runtime_error(fmt::format("verification failed: the {} spikes of key {} are "
                                                 "not those of a serial run, in its order",
                                                 values[key].size(), key));
    }
}

void SpikeReference::check(const SpikeDigest &found) const {
    SpikeDigest expected;
    for (uint32_t key = 0; key < keys_.size(); key++)
        for (const Spike &spike : keys_[key].spikes)
            if (spike.is_spike)
                expected.add({key, spike.value});
    if (found != expected)
        throw std::runtime_error(fmt::format("verification failed: the device ended {} spikes, and "
                                             "they are not the {} of a serial run",
                                             found.count, expected.count));
}

} // namespace bench
