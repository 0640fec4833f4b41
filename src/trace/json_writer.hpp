// Turns events into the Chrome trace event format, in memory that does not grow with the run.
#pragma once

#include "trace/event.hpp"

#include <fmt/format.h>

#include <map>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace ctrl::trace {

// For one thread at a time. A request's events come in order, and its run after its predecessors'.
class JsonWriter {
  public:
    JsonWriter();

    void add(const Event &event);
    void close(Nanoseconds held_back);

    // The caller takes the text as it grows. It always ends between two events.
    fmt::memory_buffer text;

  private:
    struct Issued {
        Category category{};
        const std::string *name = nullptr;
        std::string arguments; // as JSON
        std::vector<std::uint64_t> after;
        Nanoseconds issued = 0, waited = 0, earlier = 0; // for its first slice; in all but the last
    };
    struct Ended {
        std::uint64_t serial = 0;
        Nanoseconds end = 0;
        Track track = 0;
        const std::string *name = nullptr;
    };

    void add_track(const Event &event);
    void add_issue(const Event &event);
    void add_run(const Event &event);
    void add_slice(const Event &event);
    void add_help(const Event &event);
    void add_stall(const Event &event);

    void begin_slice(const Event &event, Category category, std::string_view name);
    void add_after(std::vector<std::uint64_t> &after);
    void add_arrow(const Ended &from, const Event &to);
    void keep_latest(std::vector<std::uint64_t> &after) const;
    [[nodiscard]] const Ended *find_ended(std::uint64_t serial) const;

    std::map<std::string, std::uint32_t, std::less<>> groups_;
    std::vector<std::uint16_t> group_of_;   // by track
    std::unordered_set<std::string> names_; // as JSON
    std::unordered_map<std::uint64_t, Issued> in_flight_;
    std::vector<Ended> ended_; // the recent ones, by serial modulo the size
    std::uint64_t arrows_ = 0;
};

} // namespace ctrl::trace
