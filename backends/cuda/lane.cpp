#include "cuda/lane.hpp"

#include "cuda/kernel.hpp"

namespace ctrl::cuda {
namespace {

// It never waits for the default stream, which the user's own CUDA code may be using.
CUstream create_stream(int priority) {
    CUstream stream = nullptr;
    check(cuStreamCreateWithPriority(&stream, CU_STREAM_NON_BLOCKING, priority), "create a stream");
    return stream;
}

} // namespace

Lane::Lane(CUcontext context, RowCopier &copier, int priority)
    : context_(context), copier_(copier), stream_(context, create_stream(priority)),
      scratch_(context, stream_.get()), launcher_(context, stream_.get()) {}

void Lane::upload(backend::Buffer &to, const std::byte *from, const backend::Rect &rect) {
    copier_.copy(RowCopier::Route::upload, to.address(), from, rect, stream_.get(), held_copies_);
}

void Lane::download(std::byte *to, backend::Buffer &from, const backend::Rect &rect) {
    copier_.copy(RowCopier::Route::download, to, from.address(), rect, stream_.get(), held_copies_);
}

void Lane::copy(backend::Buffer &to, backend::Buffer &from, const backend::Rect &rect) {
    copier_.copy(RowCopier::Route::between_devices, to.address(), from.address(), rect,
                 stream_.get(), held_copies_);
}

void Lane::zero(backend::Buffer &to, const backend::Rect &rect) {
    launcher_.send();
    copier_.zero(to.address(), rect, stream_.get());
}

void Lane::launch(backend::Kernel &kernel, const backend::Launch &launch) {
    auto &ours = static_cast<Kernel &>(kernel);
    printed_ |= ours.prints();
    ours.launch(launch, launcher_, scratch_);
    if (!launch.brief)
        launcher_.send();
}

Lane::Event Lane::take_event() {
    if (spare_events_.empty()) {
        CUevent event = nullptr;
        check(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING), "create an event");
        return {context_, event};
    }
    Event event = std::move(spare_events_.back());
    spare_events_.pop_back();
    return event;
}

void Lane::send_held() {
    launcher_.send();
    copier_.send(held_copies_, stream_.get());
}

void Lane::end_span() {
    try {
        send_held();
    } catch (...) {
        unsent_ = std::current_exception();
    }
    timer_->end();
}

void Lane::fence() {
    if (unsent_)
        std::rethrow_exception(unsent_);
    send_held();
    Event event = take_event();
    check(cuEventRecord(event.get(), stream_.get()), "record an event");
    fences_.push_back({std::move(event), std::exchange(printed_, false)});
}

bool Lane::poll() {
    Fence &oldest = fences_.front();
    const CUresult result = cuEventQuery(oldest.event.get());
    if (result == CUDA_ERROR_NOT_READY)
        return false;
    check(result, "finish the device's work");
    // A wait, unlike a query, makes the driver write out what kernels have printed.
    if (oldest.follows_printing)
        check(cuEventSynchronize(oldest.event.get()), "finish the device's work");
    spare_events_.push_back(std::move(oldest.event));
    fences_.pop_front();
    return true;
}

} // namespace ctrl::cuda
