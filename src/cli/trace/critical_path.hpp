// Why each slice began when it did, and the chain of such causes that ends the run.
#pragma once

#include "timeline.hpp"

namespace ctrl::cli {

// The last thing that a slice had to wait for.
struct Cause {
    enum class Kind : std::uint8_t {
        dependency, // `slice` had to end
        lane,       // `slice` was using its lane
        program,    // it had not been issued; `slice`, if any, is what that thread last did
    };
    Kind kind = Kind::program;
    Index slice = none;    // always an earlier one
    Nanoseconds ready = 0; // when it had been issued and its predecessors had ended
};

// One for each slice of a focused timeline. A wait's cause is the request that ended it.
std::vector<Cause> find_causes(const Timeline &timeline);

// The steps fill the timeline's window, in order.
struct PathStep : Interval {
    enum class Kind : std::uint8_t {
        work,    // `slice` runs
        latency, // it could run, and has not begun
        program, // the user's own code runs
    };
    Kind kind;
    Index slice;
};
std::vector<PathStep> critical_path(const Timeline &timeline, const std::vector<Cause> &causes);

// The most time that requests take which depend on each other in a row.
Nanoseconds longest_chain(const Timeline &timeline);

} // namespace ctrl::cli
