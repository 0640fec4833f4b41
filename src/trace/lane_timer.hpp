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

// Only the device's thread uses it. If the backend fails to time, the host's view is used instead.
class LaneTimer {
  public:
    // A device's lanes are numbered: upload, download, and then those that compute.
    LaneTimer(backend::Lane &lane, std::string_view device, std::size_t number);

    // Around the commands of a request, or of each of its pieces.
    void before_commands(const Request &request);
    void after_commands(const Request &request, bool last);
    void before_fence();

    // A fence has passed, behind so many requests. `retire` follows for each, before it ends.
    void passed(std::size_t requests);
    void retire(const Request &request);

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
