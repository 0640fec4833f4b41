#include "report.hpp"

#include "activity.hpp"
#include "units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace ctrl::cli {
namespace {

using enum Column::Unit;

constexpr std::size_t gaps_listed = 5;

struct Tally {
    void add(Nanoseconds length) {
        const auto value = static_cast<double>(length);
        least = count++ == 0 ? value : std::min(least, value);
        most = std::max(most, value);
        total += value;
    }
    [[nodiscard]] double mean() const { return count > 0 ? total / count : 0; }

    double count = 0, total = 0, least = 0, most = 0;
};

double number(auto value) {
    return static_cast<double>(value);
}

double quotient(auto part, auto whole) {
    return whole > 0 ? number(part) / number(whole) : 0;
}

Section largest_first(Section table, std::string_view key) {
    const auto column = std::ranges::find(table.columns, key, &Column::key) - table.columns.begin();
    std::ranges::stable_sort(table.rows, std::greater{},
                             [&](const auto &row) { return std::get<double>(row[column]); });
    return table;
}

class Reporter {
  public:
    Reporter(const Timeline &timeline, const std::vector<Cause> &causes)
        : timeline_(timeline), slices_(timeline.slices), texts_(timeline.texts), causes_(causes) {
        for (const Lane &lane : timeline.lanes)
            devices_.push_back(lane.device());
    }

    [[nodiscard]] Section summary(const Activities &activities) const;
    [[nodiscard]] Section tasks() const;
    [[nodiscard]] Section priorities() const;
    [[nodiscard]] Section devices() const;
    [[nodiscard]] Section transfers() const;
    [[nodiscard]] Section overlap(const Activities &activities) const;
    [[nodiscard]] Section lanes() const;
    [[nodiscard]] Section gaps() const;
    [[nodiscard]] Section waits() const;
    [[nodiscard]] Section path(const std::vector<PathStep> &steps) const;

  private:
    [[nodiscard]] std::string_view device_of(const Slice &one) const { return devices_[one.lane]; }
    [[nodiscard]] double share_of(auto time) const {
        return quotient(time, timeline_.window.length());
    }
    [[nodiscard]] std::string name_of(const Slice &slice) const {
        return (slice.category == Category::compile ? "compile " : "") + texts_[slice.name];
    }
    [[nodiscard]] std::string reason_for(Index index) const;

    const Timeline &timeline_;
    const std::vector<Slice> &slices_;
    const std::vector<std::string> &texts_;
    const std::vector<Cause> &causes_;
    std::vector<std::string> devices_; // by lane
};

Section Reporter::summary(const Activities &activities) const {
    Tally work;
    for (const Slice &slice : slices_)
        if (slice.is_request())
            work.add(slice.work());
    const Interval window = timeline_.window;
    const Nanoseconds chain = longest_chain(timeline_);
    return {"summary",
            "Summary",
            {{"from", time},
             {"to", time},
             {"requests", count},
             {"work", time},
             {"overlapped", time},
             {"idle", time},
             {"longest_chain", time},
             {"parallelism", ratio}},
            {{number(window.begin), number(window.end), work.count, work.total,
              number(activities.overlapped), number(window.length() - activities.busy),
              number(chain), quotient(work.total, chain)}}};
}

Section Reporter::tasks() const {
    struct Task {
        Tally time;
        Index source;
    };
    std::map<std::tuple<Index, Category, std::string_view>, Task> tasks;
    for (const Slice &slice : slices_)
        if (slice.category <= Category::host_task)
            tasks
                .try_emplace({slice.name, slice.category, device_of(slice)}, Task{{}, slice.source})
                .first->second.time.add(slice.work());

    Section table{"tasks",
                  "Kernels and host tasks",
                  {{"name"},
                   {"device"},
                   {"count", count},
                   {"total", time},
                   {"mean", time},
                   {"min", time},
                   {"max", time},
                   {"source"}}};
    for (const auto &[key, task] : tasks) {
        const auto &[name, category, device] = key;
        table.rows.push_back({texts_[name],
                              std::string(category == Category::kernel ? device : "host"),
                              task.time.count, task.time.total, task.time.mean(), task.time.least,
                              task.time.most, texts_[task.source]});
    }
    return largest_first(table, "total");
}

// It has no rows if all launches have the default priority.
Section Reporter::priorities() const {
    struct Times {
        Tally response, execution, completion;
    };
    std::map<std::pair<std::int64_t, std::string_view>, Times> levels;
    bool any = false;
    for (const Slice &slice : slices_) {
        if (slice.category != Category::kernel)
            continue;
        any |= slice.priority != 0;
        Times &times = levels[{-std::int64_t{slice.priority}, device_of(slice)}];
        times.response.add(slice.started - slice.issued);
        times.execution.add(slice.work());
        times.completion.add(slice.end - slice.issued);
    }
    Section table{"priorities",
                  "Launches by priority: from issue to start, running, and from issue to end",
                  {{"priority", count},
                   {"device"},
                   {"count", count},
                   {"mean_response", time},
                   {"max_response", time},
                   {"mean_execution", time},
                   {"mean_completion", time}}};
    for (const auto &[level, times] : levels)
        if (any)
            table.rows.push_back({number(-level.first), std::string(level.second),
                                  times.response.count, times.response.mean(), times.response.most,
                                  times.execution.mean(), times.completion.mean()});
    return table;
}

// Efficiency is the share of the time from a device's first kernel to its last in which it
// computes. On the CPU that is the mean over the workers.
Section Reporter::devices() const {
    struct Use {
        std::map<std::string_view, std::vector<Index>> units;
        Interval span{INT64_MAX, 0};
        Tally loads;
    };
    std::map<std::string_view, Use> uses;
    for (Index i = 0; i < slices_.size(); i++) {
        const Slice &slice = slices_[i];
        const Lane &lane = timeline_.lanes[slice.lane];
        if (slice.category == Category::load)
            uses[device_of(slice)].loads.add(slice.length());
        if (slice.category != Category::kernel && slice.category != Category::help)
            continue;
        Use &use = uses[device_of(slice)];
        // What overtakes on a worker has a lane of its own, whose name begins with the worker's.
        const std::string_view name = lane.name;
        use.units[lane.on_device() ? "" : name.substr(0, name.find(','))].push_back(i);
        use.span = {std::min(use.span.begin, slice.begin), std::max(use.span.end, slice.end)};
    }
    Section table{"devices",
                  "Devices",
                  {{"device"},
                   {"span", time},
                   {"efficiency", share},
                   {"reloads", count},
                   {"reloading", time}}};
    for (auto &[device, use] : uses) {
        // The host times a board's kernels, which include the loads that they wait for.
        double busy = -use.loads.total;
        for (auto &[unit, indices] : use.units)
            busy += number(time_covered(timeline_, std::move(indices)));
        const Nanoseconds span = std::max<Nanoseconds>(use.span.length(), 0);
        table.rows.push_back({std::string(device), number(span),
                              quotient(std::max(busy, 0.), number(span) * number(use.units.size())),
                              use.loads.count, use.loads.total});
    }
    return table;
}

Section Reporter::transfers() const {
    std::map<std::pair<std::string_view, Category>, std::pair<Tally, double>> routes;
    for (const Slice &slice : slices_) {
        if ((!slice.is_transfer() && slice.category != Category::zero) || slice.failed)
            continue;
        auto &[tally, moved] = routes[{device_of(slice), slice.category}];
        tally.add(slice.length());
        moved += number(slice.bytes);
    }
    Section table{"transfers",
                  "Bytes moved",
                  {{"device"},
                   {"kind"},
                   {"count", count},
                   {"bytes", bytes},
                   {"total", time},
                   {"rate", rate}}};
    for (const auto &[route, sums] : routes) {
        const auto &[tally, moved] = sums;
        table.rows.push_back({std::string(route.first), std::string(trace::name_of(route.second)),
                              tally.count, moved, tally.total, quotient(moved * 1e9, tally.total)});
    }
    return table;
}

Section Reporter::overlap(const Activities &activities) const {
    Section table{"overlap",
                  "Overlap",
                  {{"activity"}, {"busy", time}, {"beside_others", time}, {"hidden", share}}};
    for (const Activity &activity : activities.each)
        table.rows.push_back({activity.name, number(activity.busy), number(activity.overlapped),
                              quotient(activity.overlapped, activity.busy)});
    return table;
}

Section Reporter::lanes() const {
    struct Use {
        double busy = 0;
        Tally queued;
        bool device_clock = false;
    };
    std::map<Index, Use> uses;
    for (Index i = 0; i < slices_.size(); i++) {
        const Slice &slice = slices_[i];
        if (!slice.is_request() && slice.category != Category::help)
            continue;
        Use &use = uses[slice.lane];
        use.busy += number(slice.length());
        use.device_clock |= slice.device_clock;
        if (slice.is_request())
            use.queued.add(std::max<Nanoseconds>(slice.started - causes_[i].ready, 0));
    }
    Section table{"lanes",
                  "Lanes, and how long ready requests queued for them",
                  {{"lane"},
                   {"requests", count},
                   {"busy", time},
                   {"use", share},
                   {"mean_queued", time},
                   {"max_queued", time},
                   {"clock"}}};
    for (const auto &[lane, use] : uses)
        table.rows.push_back({timeline_.lanes[lane].title(), use.queued.count, use.busy,
                              share_of(use.busy), use.queued.mean(), use.queued.most,
                              use.device_clock ? "device" : "host"});
    return table;
}

std::string Reporter::reason_for(Index index) const {
    const Cause &cause = causes_[index];
    if (cause.kind == Cause::Kind::program)
        return "the program";
    const Slice &blocker = slices_[cause.slice];
    return fmt::format("{} on {}", name_of(blocker), device_of(blocker));
}

Section Reporter::gaps() const {
    std::map<std::string_view, std::vector<Index>> kernels;
    for (Index i = 0; i < slices_.size(); i++)
        if (slices_[i].category == Category::kernel || timeline_.computes_on_device(slices_[i]))
            kernels[device_of(slices_[i])].push_back(i);

    Section table{
        "gaps",
        "Longest idle gaps between a device's kernels",
        {{"device"}, {"from", time}, {"length", time}, {"next"}, {"waited_for"}, {"source"}}};
    for (auto &[device, indices] : kernels) {
        std::vector<Gap> gaps = gaps_between(timeline_, std::move(indices));
        std::ranges::stable_sort(gaps, std::greater{}, &Gap::length);
        gaps.resize(std::min(gaps.size(), gaps_listed));
        for (const Gap &gap : gaps)
            table.rows.push_back({std::string(device), number(gap.begin), number(gap.length()),
                                  name_of(slices_[gap.next]), reason_for(gap.next),
                                  texts_[slices_[gap.next].source]});
    }
    return table;
}

Section Reporter::waits() const {
    std::map<std::pair<std::string, Index>, Tally> places;
    for (const Slice &slice : slices_)
        if (slice.category >= Category::wait)
            places[{name_of(slice), slice.source}].add(slice.length());
    Section table{"waits",
                  "Where the program waited",
                  {{"kind"}, {"count", count}, {"total", time}, {"max", time}, {"source"}}};
    for (const auto &[place, tally] : places)
        table.rows.push_back(
            {place.first, tally.count, tally.total, tally.most, texts_[place.second]});
    return largest_first(table, "total");
}

Section Reporter::path(const std::vector<PathStep> &steps) const {
    std::map<std::pair<std::string, std::string_view>, Tally> parts;
    for (const PathStep &step : steps) {
        if (step.kind == PathStep::Kind::work)
            parts[{name_of(slices_[step.slice]), device_of(slices_[step.slice])}].add(
                step.length());
        else
            parts[{step.kind == PathStep::Kind::latency ? "(latency)" : "(program)", ""}].add(
                step.length());
    }
    Section table{"critical_path",
                  "Critical path",
                  {{"name"}, {"device"}, {"count", count}, {"total", time}, {"share", share}}};
    for (const auto &[part, tally] : parts)
        table.rows.push_back({part.first, std::string(part.second), tally.count, tally.total,
                              share_of(tally.total)});
    return largest_first(table, "total");
}

std::vector<std::string> notes_on(const Timeline &timeline) {
    std::vector<std::string> notes;
    if (!timeline.complete)
        notes.emplace_back("The trace has no end: the program was killed, or is still running.");
    if (timeline.unfinished > 0)
        notes.push_back(fmt::format("Requests that had not ended when the process did: {}.",
                                    timeline.unfinished));
    if (const auto failed = std::ranges::count_if(timeline.slices, &Slice::failed))
        notes.push_back(fmt::format("Requests that failed or were dropped: {}.", failed));
    if (timeline.held_back > 0)
        notes.push_back(fmt::format("Threads waited {} in all for the trace to be written.",
                                    time_text(timeline.held_back)));
    return notes;
}

} // namespace

Report make_report(const Timeline &timeline, const std::vector<Cause> &causes,
                   const std::vector<PathStep> &path) {
    const Reporter reporter(timeline, causes);
    const Activities activities = measure_activities(timeline);
    return {reporter.summary(activities),
            {reporter.tasks(), reporter.priorities(), reporter.devices(), reporter.transfers(),
             reporter.overlap(activities), reporter.lanes(), reporter.gaps(), reporter.waits(),
             reporter.path(path)},
            notes_on(timeline)};
}

} // namespace ctrl::cli
