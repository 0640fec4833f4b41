// Times the requests of one lane of a device, by the device's clock if the backend can.
//
// Requests that are alike and share a fence also share a span, and its time equally, so that the
// backend may still send them together.
#pragma once

#include "trace/event.hpp"

#include <ctrl/backend.hpp>

#include <deque>
#include <tuple>

namespace ctrl {
struct Request;
}

namespace ctrl::trace {

struct LaneName {
    std::string text;
    unsigned rank; // lanes are shown in the order in which data flows
};

// Only the thread that drives the device uses it. If the backend fails to time, the host's view is
// used instead.
class LaneTimer {
  public:
    LaneTimer(backend::Lane &lane, std::string_view device, const LaneName &name);

    // Around the commands of a request, or of each piece of a staged copy. The slices of a launch
    // are each timed as a request.
    void before_commands(const Request &request);
    void after_commands(const Request &request, bool last);
    void before_fence();

    // A fence has passed, behind so many requests. `retire` follows for each, before it ends.
    void passed(std::size_t requests);
    void retire(const Request &request, bool ends);

  private:
    template <class Call>
    void ask_backend(const Call &call);
    void begin_span(const Request &request);
    void end_span();
    std::optional<backend::Span> take_share();

    backend::Lane &lane_;
    const Track track_;
    bool timed_ = true; // by the backend

    std::deque<Nanoseconds> enqueued_;   // for each request in flight
    std::deque<std::size_t> span_sizes_; // in requests
    // What the requests of the open span have in common: category, name and amount.
    std::optional<std::tuple<Category, const char *, std::uint64_t>> open_;
    bool between_pieces_ = false;

    Nanoseconds passed_at_ = 0, last_end_ = 0;
    std::optional<backend::Span> span_; // what the oldest has left
    std::size_t left_in_span_ = 0, left_behind_fence_ = 0;
};

} // namespace ctrl::trace
