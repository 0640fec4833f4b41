#include "critical_path.hpp"

#include <algorithm>
#include <utility>

namespace ctrl::cli {
namespace {

// The last of a lane's slices to have ended by then.
Index last_before(const Timeline &timeline, const std::vector<Index> &lane, Nanoseconds time) {
    const auto after = std::ranges::upper_bound(
        lane, time, {}, [&](Index index) { return timeline.slices[index].end; });
    return after == lane.begin() ? none : *std::prev(after);
}

} // namespace

std::vector<Cause> find_causes(const Timeline &timeline) {
    const auto end_of = [&](Index index) {
        return index == none ? -1 : timeline.slices[index].end;
    };
    std::vector<std::vector<Index>> lanes(timeline.lanes.size());
    std::vector<Cause> causes;
    causes.reserve(timeline.slices.size());
    for (const Slice &slice : timeline.slices) {
        const auto predecessors = timeline.predecessors(slice);
        const Index latest = predecessors.empty() ? none : std::ranges::max(predecessors);
        const Index before = last_before(timeline, lanes[slice.lane], slice.begin);
        const Nanoseconds ready = std::max(slice.issued, end_of(latest));

        if (slice.is_request() && end_of(before) > ready)
            causes.push_back({Cause::Kind::lane, before, ready});
        else if (end_of(latest) >= slice.issued)
            causes.push_back({Cause::Kind::dependency, latest, ready});
        else
            causes.push_back({Cause::Kind::program,
                              last_before(timeline, lanes[slice.issuer], slice.issued), ready});
        if (slice.category != Category::help)
            lanes[slice.lane].push_back(causes.size() - 1);
    }
    return causes;
}

std::vector<PathStep> critical_path(const Timeline &timeline, const std::vector<Cause> &causes) {
    std::vector<PathStep> steps;
    Nanoseconds now = timeline.window.end;
    const auto step_back = [&](PathStep::Kind kind, Index slice, Nanoseconds to) {
        if (to < now)
            steps.push_back({{to, std::exchange(now, to)}, kind, slice});
    };

    // Where the window cuts several slices, a request says more than the wait for it.
    Index index = none;
    for (Index i = 0; i < timeline.slices.size(); i++) {
        const Slice &slice = timeline.slices[i];
        if (slice.category != Category::help &&
            (index == none || slice.is_request() || slice.end > timeline.slices[index].end))
            index = i;
    }

    for (; index != none; index = causes[index].slice) {
        const Slice &slice = timeline.slices[index];
        const Cause &cause = causes[index];
        step_back(PathStep::Kind::program, none, slice.end);
        if (slice.is_request() || cause.kind == Cause::Kind::program)
            step_back(PathStep::Kind::work, index, slice.begin);
        step_back(PathStep::Kind::latency, index,
                  cause.kind == Cause::Kind::program ? slice.issued
                                                     : timeline.slices[cause.slice].end);
    }
    step_back(PathStep::Kind::program, none, timeline.window.begin);
    std::ranges::reverse(steps);
    return steps;
}

Nanoseconds longest_chain(const Timeline &timeline) {
    std::vector<Nanoseconds> chains;
    Nanoseconds longest = 0;
    for (const Slice &slice : timeline.slices) {
        Nanoseconds chain = 0;
        for (const std::uint64_t before : timeline.predecessors(slice))
            chain = std::max(chain, chains[before]);
        chain = std::min(chain + slice.length(), timeline.window.length());
        chains.push_back(slice.is_request() ? chain : 0);
        longest = std::max(longest, chains.back());
    }
    return longest;
}

} // namespace ctrl::cli
