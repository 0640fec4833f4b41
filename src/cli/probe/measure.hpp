// The most that one device can do, measured through the public API. Each function takes some tens
// of milliseconds after its kernel is compiled, and throws if a call returns an error.
#pragma once

#include <ctrl/controller.h>

#include <cstdint>

namespace ctrl::probe {

// Bytes that no cache holds, unless the device is an emulator or has too little memory for them.
std::int64_t usual_footprint(PCtrl device);

// Bytes a second, reads plus writes, on tiles of so many bytes in all: the better of two patterns.
double memory_bandwidth(PCtrl device, std::int64_t footprint);

// Bytes a second between the host and a device that has a memory of its own.
struct Link {
    double upload, download;
    double both; // the sum of the two directions, with both at work

    // The least time in which so many bytes can go each way.
    [[nodiscard]] double seconds_for(double up, double down) const;
};
Link link_bandwidth(PCtrl device, std::int64_t footprint);

// Operations a second, a multiply-add being two.
double peak_floats(PCtrl device);
double peak_doubles(PCtrl device);

// The seconds that a launch of one thread takes: in a long chain, and with a wait after each.
struct LaunchCost {
    double queued, round_trip;
};
LaunchCost launch_cost(PCtrl device);

} // namespace ctrl::probe
