// What ran at the same time, and when nothing did.
#pragma once

#include "timeline.hpp"

namespace ctrl::cli {

// Work that competes for one resource: a device's kernels, its uploads, or the host tasks.
struct Activity {
    std::string name;
    Nanoseconds busy = 0;       // while any of it runs
    Nanoseconds overlapped = 0; // while another activity runs too
};

struct Activities {
    std::vector<Activity> each;
    Nanoseconds busy = 0, overlapped = 0; // while at least one runs, and at least two
};

Activities measure_activities(const Timeline &timeline);

struct Gap : Interval {
    Index next = none; // the slice that ends it
};

// The times between the first and the last of these slices at which none of them runs.
std::vector<Gap> gaps_between(const Timeline &timeline, std::vector<Index> slices);

// For how long at least one of them runs. They are in the timeline's order, and not none.
Nanoseconds time_covered(const Timeline &timeline, std::vector<Index> slices);

} // namespace ctrl::cli
