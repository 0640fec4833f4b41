// Spike detection: a reading is a spike if it is more than 2.5% away from the mean of its key's
// last 16, itself included.
#pragma once

#include "reading.hpp"

#include <ctrl/stream.h>

#include <boost/core/noncopyable.hpp>

#include <exception>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace bench {

using Readings = std::span<const Reading>;

struct SpikeSettings {
    int64_t keys = 64;
    int64_t batch = 0; // 0 for the device's usual one
    int replicas = 1;
    CtrlTransfer transfer = CTRL_TRANSFER_COPY;
    // If it is not 0, that many seeded readings are made on the device, and their spikes end there.
    int64_t generated = 0;
};

// A count of spikes, and a sum of their hashes.
struct SpikeDigest {
    uint64_t count = 0, sum = 0;

    void add(Reading spike);
    bool operator==(const SpikeDigest &) const = default;
};

class SpikeStream : boost::noncopyable {
  public:
    // `consume` gets the spikes, on another thread. What it throws comes out of finish().
    SpikeStream(PCtrl ctrl, const SpikeSettings &settings,
                std::function<void(Readings)> consume = {});
    ~SpikeStream();

    // False once the consumer has failed.
    bool push(Readings readings) {
        return Ctrl_Push(stream_, readings.data(), readings.size()) >= 0;
    }
    void sync() { Ctrl_SyncStream(stream_); }
    CtrlStreamStats finish();

    // Of the spikes that have ended on the device.
    SpikeDigest digest();

  private:
    SpikeSettings settings_;
    std::function<void(Readings)> consume_;
    std::exception_ptr failure_;
    CtrlStream *stream_;
    int collectors_;
};

void write_spike_kernels(const SpikeSettings &settings, const std::string &file);

// Gives `consume` the seeded readings, in order, a part at a time.
void seeded_readings(PCtrl cpu, int64_t keys, int64_t count, std::function<void(Readings)> consume);
std::vector<Reading> seeded_readings(PCtrl cpu, int64_t keys, int64_t count);

} // namespace bench
