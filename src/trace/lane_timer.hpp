// Times the requests of one lane of a device, by the device's clock if the backend can.
#pragma once

#include "trace/event.hpp"

#include <ctrl/backend.hpp>

#include <deque>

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
    void after_commands(bool last);

    // A fence has passed, behind so many requests. `retire` follows for each, before it ends.
    void passed(std::size_t requests);
    void retire(const Request &request);

  private:
    template <class Call>
    void ask_backend(const Call &call);

    backend::Lane &lane_;
    const Track track_;
    bool timed_ = true; // by the backend
    bool open_ = false; // between the pieces of a request
    std::deque<Nanoseconds> enqueued_;
    Nanoseconds passed_at_ = 0, last_end_ = 0;
    std::size_t left_ = 0; // of the requests behind that fence
};

} // namespace ctrl::trace
