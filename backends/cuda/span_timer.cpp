#include "cuda/span_timer.hpp"

#include <algorithm>

namespace ctrl::cuda {
namespace {

std::chrono::nanoseconds between(CUevent earlier, CUevent later) {
    float milliseconds = 0;
    check(cuEventElapsedTime(&milliseconds, earlier, later), "read the device's clock");
    return std::chrono::round<std::chrono::nanoseconds>(
        std::chrono::duration<double, std::milli>(milliseconds));
}

} // namespace

SpanTimer::SpanTimer(CUcontext context, CUstream stream)
    : context_(context), stream_(stream), domain_(nvtxDomainCreateA("libctrl")) {}

SpanTimer::Event SpanTimer::record() {
    if (spare_events_.empty()) {
        CUevent created = nullptr;
        check(cuEventCreate(&created, CU_EVENT_DEFAULT), "create an event");
        spare_events_.emplace_back(context_, created);
    }
    Event event = std::move(spare_events_.back());
    spare_events_.pop_back();
    check(cuEventRecord(event.get(), stream_), "record an event");
    return event;
}

// The ranges of a thread's lanes interleave, so they cannot be pushed and popped.
void SpanTimer::begin(const char *name) {
    pending_.push_back({Clock::now(), record(), {}});
    nvtxEventAttributes_t attributes{};
    attributes.version = NVTX_VERSION;
    attributes.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
    attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
    attributes.message.ascii = name;
    range_ = nvtxDomainRangeStartEx(domain_, &attributes);
}

void SpanTimer::end() {
    nvtxDomainRangeEnd(domain_, range_);
    pending_.back().end = record();
}

// The driver gives only the time between two events, as a float, so each span is measured from the
// one before. A span lies between its enqueuing and now; holding it there aligns the two clocks to
// within the quickest start yet seen, and follows their drift, with no wait for the device.
backend::Span SpanTimer::take() {
    Pending span = std::move(pending_.front());
    pending_.pop_front();
    const auto length = between(span.begin.get(), span.end.get());
    Clock::time_point begin = span.enqueued;
    if (anchor_.get()) {
        begin = std::max(begin, anchor_time_ + between(anchor_.get(), span.begin.get()));
        spare_events_.push_back(std::move(anchor_));
    }
    anchor_time_ = std::min(begin + length, Clock::now());
    anchor_ = std::move(span.end);
    spare_events_.push_back(std::move(span.begin));
    return {anchor_time_ - length, anchor_time_};
}

} // namespace ctrl::cuda
