#include "trace/lane_timer.hpp"

#include "trace/describe.hpp"
#include "trace/recorder.hpp"
#include "trace/switch.hpp"

namespace ctrl::trace {
namespace {

// Viewers round times, and drop a slice that seems to overlap the one before.
constexpr Nanoseconds spacing = 2;

auto likeness_of(const Request &request) {
    return std::tuple(category_of(request), name_of(request), amount_of(request));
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

LaneTimer::LaneTimer(backend::Lane &lane, std::string_view device, const LaneName &name)
    : lane_(lane), track_(recorder->add_track(device, name.text, name.rank)) {
    ask_backend([&] { timed_ = lane_.start_timing(); });
}

void LaneTimer::before_commands(const Request &request) {
    if (between_pieces_)
        return;
    enqueued_.push_back(recorder->now());
    if (open_ == likeness_of(request))
        span_sizes_.back()++;
    else
        begin_span(request);
}

void LaneTimer::after_commands(const Request &request, bool last) {
    between_pieces_ = !last;
    // Its span will outlast fences that the others end with.
    if (between_pieces_ && span_sizes_.back() > 1) {
        span_sizes_.back()--;
        begin_span(request);
    }
}

void LaneTimer::before_fence() {
    if (!between_pieces_)
        end_span();
}

void LaneTimer::begin_span(const Request &request) {
    end_span();
    open_ = likeness_of(request);
    span_sizes_.push_back(1);
    ask_backend([&] { lane_.begin_span(name_of(request)); });
}

void LaneTimer::end_span() {
    if (std::exchange(open_, {}))
        ask_backend([&] { lane_.end_span(); });
}

std::optional<backend::Span> LaneTimer::take_share() {
    if (left_in_span_ == 0) {
        left_in_span_ = span_sizes_.front();
        span_sizes_.pop_front();
        span_.reset();
        ask_backend([&] { span_ = lane_.take_span(); });
    }
    const auto sharers = static_cast<Nanoseconds>(left_in_span_--);
    if (!span_)
        return {};
    const Clock::time_point end = span_->begin + (span_->end - span_->begin) / sharers;
    return backend::Span{std::exchange(span_->begin, end), end};
}

void LaneTimer::passed(std::size_t requests) {
    passed_at_ = recorder->now();
    left_behind_fence_ = requests;
}

void LaneTimer::retire(const Request &request, bool ends) {
    const std::optional<backend::Span> span = take_share();

    // Whatever the device's clock says, the request ran between these two times.
    const Nanoseconds earliest = std::max(enqueued_.front(), last_end_ + spacing);
    const auto others = static_cast<Nanoseconds>(--left_behind_fence_);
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
    recorder->post({.type = ends ? Event::Type::run : Event::Type::slice,
                    .device_clock = span.has_value(),
                    .track = track_,
                    .serial = request.serial(),
                    .begin = begin,
                    .end = last_end_});
}

} // namespace ctrl::trace
