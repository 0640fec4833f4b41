// A random program, run on libctrl and on the serial model side by side.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace ctrl::test {

struct Profile {
    int steps;
    std::int64_t elements;      // about how many a tile has
    int steps_per_wait;         // how rarely the host waits, and so how deep the queues get
    bool failures = false;      // whether some tasks fail, and poison what they write
    bool groups = false;        // whether controllers drive several devices
    bool tight = false;         // whether a launch may be refused for want of memory
    bool priorities = false;    // whether controllers change theirs
    int rank = 0;               // of most tiles; 0 for any
    bool launches_only = false; // on one controller, so that a device can replay runs of them
    // Whether devices and allocations fail, so that any result may be an error, but none wrong.
    bool faults = false;
};

// Whether an error is that of a request that was issued. Any other has refused its call.
inline bool tells_of_a_request(const std::string &error) {
    return error.find(" failed: ") != std::string::npos;
}

// Called when a profile's steps have ended and been checked, with the number of tasks that they
// issued. If it is true, the program takes as many steps again.
using GoOn = std::function<bool(std::uint64_t tasks)>;

// Returns "" if the two agree, or else the first mismatch or error and the steps that led to it.
// The seed, the profile and the devices decide the program.
std::string run_random_program(std::uint64_t seed, const Profile &profile,
                               const std::vector<std::string> &devices, const GoOn &go_on = {});

} // namespace ctrl::test
