// Checks the events of a trace, and makes a timeline of them.
#pragma once

#include "timeline.hpp"

#include <map>
#include <optional>
#include <stdexcept>
#include <unordered_map>

namespace ctrl::cli {

// The fields of one event that libctrl writes, with those of its "args".
struct RawEvent {
    using Number = std::optional<double>;

    std::string phase, name, category, label, source, clock, error;
    Number pid, tid, ts, dur, id, issued, by, bytes, sort_index, version, unfinished, held_back;
    Number priority, waited, earlier;
    std::vector<double> after;
};

// What is wrong with a file, as words that follow its name.
struct BadTrace : std::runtime_error {
    using runtime_error::runtime_error;
};

inline constexpr const char *foreign_file =
    "is not a trace of libctrl: make one by running a program with CTRL_TRACE=run.json";

class TimelineBuilder {
  public:
    void add(const RawEvent &event);
    Timeline finish();

    [[nodiscard]] bool recognised() const { return recognised_; }
    [[nodiscard]] std::size_t events() const { return events_; }

  private:
    struct Thread {
        std::uint64_t pid = 0, rank = 0;
        std::string name;
    };

    void add_metadata(const RawEvent &event);
    void add_slice(const RawEvent &event);
    void name_lanes();
    Index thread_of(std::uint64_t tid);
    Index text_of(const std::string &text);
    [[nodiscard]] double checked(RawEvent::Number value, const char *field, double limit) const;
    [[nodiscard]] std::uint64_t count(RawEvent::Number value, const char *field) const;
    [[nodiscard]] Nanoseconds time(RawEvent::Number value, const char *field) const;

    Timeline timeline_;
    bool recognised_ = false;
    std::size_t events_ = 0;
    std::map<std::uint64_t, std::string> groups_;
    std::vector<Thread> threads_;
    std::unordered_map<std::uint64_t, Index> thread_indices_;
    std::unordered_map<std::string, Index> text_indices_;
};

} // namespace ctrl::cli
