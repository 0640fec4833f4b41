// Chooses which members of a group run a launch. Pure.
#pragma once

#include "groups/group.hpp"

namespace ctrl {

// One member that could run the launch. Times are in nanoseconds, and for all of the launch.
struct Offer {
    std::size_t member;
    float speed;    // a guess at its arithmetic on this many threads, to compare with the others'
    float latency;  // the least that any launch takes on it
    float transfer; // of what it lacks, spread over the launches that should gain from that
    float move;     // the same, not spread
    float wait;     // until it and the launch's inputs are ready
    bool cuts;      // it can run a piece
    bool blocks;    // it would block a run of such launches for its cache
};

struct Choice {
    std::vector<float> shares; // for each offer; empty if the launch stays whole
    std::size_t offer = 0;     // which runs it then
    float time = 0;            // that it should take, without the wait
    bool explores = false;     // its time is wanted before another is placed
    int followers = 0;         // how many more like it should go the same way unexamined
};

Choice choose(std::span<const Offer> offers, Record &record, std::int64_t threads);

// Where each share begins, and then `end`. All that lie between are multiples of `step`.
std::vector<std::int64_t> boundaries(std::span<const float> shares, std::int64_t begin,
                                     std::int64_t end, std::int64_t step);

} // namespace ctrl
