#include "trace/lane_timer.hpp"

#include "trace/describe.hpp"
#include "trace/recorder.hpp"
#include "trace/switch.hpp"

namespace ctrl::trace {
namespace {

// Viewers round times, and drop a slice that seems to overlap the one before.
constexpr Nanoseconds spacing = 2;

std::string lane_name(std::size_t number) {
    return number == 0   ? "upload"
           : number == 1 ? "download"
                         : fmt::format("compute {}", number - 2);
}

// Shown in the order in which data flows.
unsigned lane_rank(std::size_t number) {
    return number < 2 ? 2 * number : 1;
}

} // namespace

template <class Call>
void LaneTimer::ask_backend(const Call &call) {
    try {
        if (timed_)
            call();
    } catch (...) {
        timed_ = false;
    }
}

LaneTimer::LaneTimer(backend::Lane &lane, std::string_view device, std::size_t number)
    : lane_(lane), track_(recorder->add_track(device, lane_name(number), lane_rank(number))) {
    ask_backend([&] { timed_ = lane_.start_timing(); });
}

void LaneTimer::before_commands(const Request &request) {
    if (std::exchange(open_, true))
        return;
    enqueued_.push_back(recorder->now());
    ask_backend([&] { lane_.begin_span(name_of(request)); });
}

void LaneTimer::after_commands(bool last) {
    open_ = !last;
    if (last)
        ask_backend([&] { lane_.end_span(); });
}

void LaneTimer::passed(std::size_t requests) {
    passed_at_ = recorder->now();
    left_ = requests;
}

void LaneTimer::retire(const Request &request) {
    std::optional<backend::Span> span;
    ask_backend([&] { span = lane_.take_span(); });

    // Whatever the device's clock says, the request ran between these two times.
    const Nanoseconds earliest = std::max(enqueued_.front(), last_end_ + spacing);
    const auto others = static_cast<Nanoseconds>(--left_);
    const Nanoseconds latest =
        std::max(passed_at_ - others * (shortest_slice + spacing), earliest + shortest_slice);
    enqueued_.pop_front();

    // The host sees only the fence, so the requests behind one share its time equally.
    Nanoseconds length = (latest - earliest) / (others + 1), begin = earliest;
    if (span) {
        length = Duration(span->end - span->begin).count();
        begin = recorder->time_of(span->begin);
    }
    length = std::clamp(length, shortest_slice, latest - earliest);
    begin = std::clamp(begin, earliest, latest - length);
    last_end_ = begin + length;
    recorder->post({.type = Event::Type::run,
                    .device_clock = span.has_value(),
                    .track = track_,
                    .serial = request.serial(),
                    .begin = begin,
                    .end = last_end_});
}

} // namespace ctrl::trace
