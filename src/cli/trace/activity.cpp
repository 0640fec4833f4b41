#include "activity.hpp"

#include <algorithm>
#include <map>

namespace ctrl::cli {
namespace {

std::string activity_of(const Lane &lane, Category category) {
    switch (category) {
    case Category::host_task:
        return "host tasks";
    case Category::upload:
        return lane.device() + " uploads";
    case Category::download:
        return lane.device() + " downloads";
    case Category::copy:
        return lane.device() + " copies";
    default:
        return lane.device() + " kernels";
    }
}

// A moment at which a slice of an activity begins or ends.
struct Change {
    Nanoseconds time;
    Index activity;
    int step;
};

std::vector<Change> changes_of(const Timeline &timeline, std::vector<Activity> &activities) {
    std::map<std::pair<Index, Category>, Index> known;
    std::map<std::string, Index> by_name;
    std::vector<Change> changes;
    for (const Slice &slice : timeline.slices) {
        if ((slice.category > Category::zero && !timeline.computes_on_device(slice)) ||
            slice.length() == 0)
            continue;
        const auto [entry, is_new] = known.try_emplace({slice.lane, slice.category});
        if (is_new)
            entry->second = by_name
                                .emplace(activity_of(timeline.lanes[slice.lane], slice.category),
                                         by_name.size())
                                .first->second;
        changes.push_back({slice.begin, entry->second, 1});
        changes.push_back({slice.end, entry->second, -1});
    }
    activities.resize(by_name.size());
    for (const auto &[name, index] : by_name)
        activities[index].name = name;
    std::ranges::stable_sort(changes, {}, &Change::time);
    return changes;
}

} // namespace

// An activity's totals lose the clocks' readings when it starts, and gain them when it stops.
Activities measure_activities(const Timeline &timeline) {
    Activities all;
    const std::vector<Change> changes = changes_of(timeline, all.each);
    std::vector<int> slices_running(all.each.size());
    int running = 0;
    Nanoseconds now = 0;
    for (const Change &change : changes) {
        all.busy += running >= 1 ? change.time - now : 0;
        all.overlapped += running >= 2 ? change.time - now : 0;
        now = change.time;
        const bool was_running = slices_running[change.activity] > 0;
        if (was_running == ((slices_running[change.activity] += change.step) > 0))
            continue;
        running += change.step;
        all.each[change.activity].busy -= change.step * now;
        all.each[change.activity].overlapped -= change.step * all.overlapped;
    }
    std::ranges::sort(all.each, {}, &Activity::name);
    return all;
}

std::vector<Gap> gaps_between(const Timeline &timeline, std::vector<Index> slices) {
    std::ranges::sort(slices, {}, [&](Index index) { return timeline.slices[index].begin; });
    std::vector<Gap> gaps;
    Nanoseconds busy_until = -1;
    for (const Index index : slices) {
        const Slice &slice = timeline.slices[index];
        if (busy_until >= 0 && slice.begin > busy_until)
            gaps.push_back({{busy_until, slice.begin}, index});
        busy_until = std::max(busy_until, slice.end);
    }
    return gaps;
}

Nanoseconds time_covered(const Timeline &timeline, std::vector<Index> slices) {
    const auto begin_of = [&](Index index) { return timeline.slices[index].begin; };
    Nanoseconds covered =
        timeline.slices[slices.back()].end - begin_of(std::ranges::min(slices, {}, begin_of));
    for (const Gap &gap : gaps_between(timeline, std::move(slices)))
        covered -= gap.length();
    return covered;
}

} // namespace ctrl::cli
