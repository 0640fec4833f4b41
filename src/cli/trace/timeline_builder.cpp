#include "timeline_builder.hpp"

#include "units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <numeric>

namespace ctrl::cli {

void TimelineBuilder::add(const RawEvent &event) {
    events_++;
    if (!recognised_ && event.name != trace::first_event)
        throw BadTrace(foreign_file);
    if (event.phase == "M")
        add_metadata(event);
    else if (event.phase == "X")
        add_slice(event);
}

void TimelineBuilder::add_metadata(const RawEvent &event) {
    if (event.name == trace::first_event) {
        if (const auto version = count(event.version, "version"); version != trace::format_version)
            throw BadTrace(fmt::format("has version {} of the format, and this ctrl reads version "
                                       "{}: use the ctrl that came with the program's libctrl",
                                       version, trace::format_version));
        recognised_ = true;
    } else if (event.name == trace::last_event) {
        timeline_.complete = true;
        timeline_.unfinished = count(event.unfinished.value_or(0), "unfinished");
        timeline_.held_back = time(event.held_back.value_or(0), "held_back");
    } else if (event.name == "process_name") {
        groups_[count(event.pid, "pid")] = trace::printable(event.label);
    } else if (event.name == "thread_name") {
        Thread &thread = threads_[thread_of(count(event.tid, "tid"))];
        thread.pid = count(event.pid, "pid");
        thread.name = trace::printable(event.label);
    } else if (event.name == "thread_sort_index") {
        threads_[thread_of(count(event.tid, "tid"))].rank = count(event.sort_index, "sort_index");
    }
}

void TimelineBuilder::add_slice(const RawEvent &event) {
    const auto category = std::ranges::find(trace::category_names, event.category);
    if (category == trace::category_names.end())
        throw BadTrace(fmt::format("is damaged: event {} has the unknown category '{}'", events_,
                                   trace::printable(event.category)));
    Slice &slice = timeline_.slices.emplace_back();
    slice.category = static_cast<Category>(category - trace::category_names.begin());
    slice.started = slice.issued = slice.begin = time(event.ts, "ts");
    slice.end = slice.begin + time(event.dur, "dur");
    slice.issuer = slice.lane = thread_of(count(event.tid, "tid"));
    slice.name = text_of(event.name);
    slice.source = text_of(event.source);
    slice.failed = !event.error.empty();
    slice.device_clock = event.clock == "device";
    slice.first_edge = timeline_.edges.size();
    slice.edge_count = event.after.size();
    for (const double id : event.after)
        timeline_.edges.push_back(count(id, "after"));
    if (slice.is_request()) {
        slice.id = count(event.id, "id");
        slice.issued = std::min(time(event.issued, "issued"), slice.begin);
        slice.issuer = thread_of(count(event.by, "by"));
        slice.bytes = count(event.bytes.value_or(0), "bytes");
        slice.priority =
            static_cast<int>(std::clamp<double>(event.priority.value_or(0), INT_MIN, INT_MAX));
        slice.earlier = time(event.earlier.value_or(0), "earlier");
        if (event.waited)
            slice.started = std::min(slice.issued + time(event.waited, "waited"), slice.begin);
    }
}

Timeline TimelineBuilder::finish() {
    if (!recognised_)
        throw BadTrace(foreign_file);
    name_lanes();
    return std::move(timeline_);
}

// The program comes first and the CPU next, then each device.
void TimelineBuilder::name_lanes() {
    for (const auto &[tid, index] : thread_indices_)
        if (threads_[index].name.empty() || !groups_.contains(threads_[index].pid))
            throw BadTrace(fmt::format("is damaged: it uses track {} and never names it", tid));

    std::vector<Index> order(threads_.size()), place(threads_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](Index index) {
        const Thread &thread = threads_[index];
        const std::string &group = groups_[thread.pid];
        return std::tuple(group != "program", group != "cpu", thread.pid, thread.rank);
    });
    for (const Index index : order) {
        place[index] = timeline_.lanes.size();
        timeline_.lanes.push_back({groups_[threads_[index].pid], threads_[index].name});
    }
    for (Slice &slice : timeline_.slices) {
        slice.lane = place[slice.lane];
        slice.issuer = place[slice.issuer];
    }
}

Index TimelineBuilder::thread_of(std::uint64_t tid) {
    const auto [entry, is_new] = thread_indices_.try_emplace(tid, threads_.size());
    if (is_new)
        threads_.emplace_back();
    return entry->second;
}

Index TimelineBuilder::text_of(const std::string &text) {
    const auto [entry, is_new] = text_indices_.try_emplace(text, timeline_.texts.size());
    if (is_new)
        timeline_.texts.push_back(trace::printable(text));
    return entry->second;
}

double TimelineBuilder::checked(RawEvent::Number value, const char *field, double limit) const {
    if (!value)
        throw BadTrace(fmt::format("is damaged: event {} has no number '{}'", events_, field));
    if (*value < 0 || *value > limit)
        throw BadTrace(fmt::format("is damaged: '{}' of event {} is {}, outside 0 to {}", field,
                                   events_, *value, limit));
    return *value;
}

std::uint64_t TimelineBuilder::count(RawEvent::Number value, const char *field) const {
    return static_cast<std::uint64_t>(checked(value, field, 0x1p53));
}

Nanoseconds TimelineBuilder::time(RawEvent::Number value, const char *field) const {
    return std::llround(checked(value, field, longest_time / 1e3) * 1e3);
}

} // namespace ctrl::cli
