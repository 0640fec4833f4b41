// A trace in memory.
#pragma once

#include "trace/format.hpp"

#include <limits>
#include <span>
#include <vector>

namespace ctrl::cli {

using trace::Category;
using trace::Nanoseconds;

using Index = std::uint32_t;
inline constexpr Index none = std::numeric_limits<Index>::max();

struct Interval {
    Nanoseconds begin = 0, end = 0;
    [[nodiscard]] Nanoseconds length() const { return end - begin; }
};

struct Lane {
    std::string group, name; // "cuda:0", "upload"

    [[nodiscard]] bool on_device() const { return group != "cpu" && group != "program"; }
    [[nodiscard]] std::string device() const { return on_device() ? group : "cpu"; }
    [[nodiscard]] std::string title() const { return on_device() ? group + " " + name : name; }
};

struct Slice : Interval {
    Nanoseconds issued = 0; // `begin`, unless it is a request
    // Of a launch in slices, whose last this is: when the first began, and what the others took.
    Nanoseconds started = 0, earlier = 0;
    int priority = 0;
    std::uint64_t id = 0, bytes = 0;
    std::size_t first_edge = 0;
    Index edge_count = 0;
    Index name = 0, source = 0; // texts
    Index lane = 0, issuer = 0; // lanes
    Category category{};
    bool failed = false, device_clock = false;

    [[nodiscard]] bool is_request() const { return category <= Category::free; }
    [[nodiscard]] Nanoseconds work() const { return earlier + length(); }
    [[nodiscard]] bool is_transfer() const {
        return category >= Category::upload && category <= Category::copy;
    }
};

struct Timeline {
    [[nodiscard]] std::span<const std::uint64_t> predecessors(const Slice &slice) const {
        return std::span(edges).subspan(slice.first_edge, slice.edge_count);
    }

    // Whether it is a launch on an accelerator, or one of the earlier slices of one.
    [[nodiscard]] bool computes_on_device(const Slice &slice) const {
        return (slice.category == Category::kernel || slice.category == Category::help) &&
               lanes[slice.lane].on_device();
    }

    // Cuts the slices to the window and sorts them by their ends. The edges, which were ids, become
    // the indices of earlier slices. Throws if the window misses the trace.
    void focus(Interval wanted);

    std::vector<Lane> lanes; // in the order in which they are shown
    std::vector<std::string> texts;
    std::vector<Slice> slices;
    std::vector<std::uint64_t> edges;
    Interval window;

    bool complete = false;
    std::uint64_t unfinished = 0; // requests that had not ended when the process did
    Nanoseconds held_back = 0;    // what threads waited for the trace to be written
};

} // namespace ctrl::cli
