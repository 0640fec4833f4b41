#include "queue/queue.hpp"

#include "support/cache_control.hpp"
#include "trace/hooks.hpp"

#include <algorithm>

namespace ctrl {

using namespace std::chrono_literals;

Request &RequestPool::take() {
    if (spare_.empty())
        spare_.push_back(&all_.emplace_back());
    Request &request = *spare_.back();
    spare_.pop_back();
    // In a deep queue the next has long left this core's cache.
    if (!spare_.empty())
        prefetch<true>(spare_.back(), request.task_bytes());
    request.reset(++serial_);
    return request;
}

Request &Queue::add(Request::Kind kind, CtrlSite site) {
    Request &request = pool_.take();
    requests_.push_back(&request);
    request.kind = kind;
    request.site = site;
    request.log = &failures;
    request.awaited = false;
    request.is_piece = request.ran_ahead = false;
    if (request.early_error)
        request.early_error = nullptr;
    request.pace = nullptr;
    request.expected_end = {};
    return request;
}

void Queue::find_last(Predecessors &found) {
    for (Request *request : requests_)
        if (!request->awaited)
            found.add(request->ticket());
}

void Queue::sweep() {
    std::erase_if(requests_, [&](Request *request) {
        const bool ended = request->ended();
        if (ended)
            pool_.give_back(*request);
        return ended;
    });
    next_sweep_ = std::clamp(2 * requests_.size(), shortest_sweep, capacity);
}

// Which request will end first is not known, so a full queue is polled rather than awaited. A sweep
// of so many takes a core from the workers, so the naps grow until one frees an eighth of them.
void Queue::sweep_or_wait(std::unique_lock<std::mutex> &lock) {
    sweep();
    if (requests_.size() < capacity - capacity / 8)
        return;
    const trace::Stall stall(trace::Category::wait, "queue full", requests_.back()->site);
    do {
        const Duration nap = nap_;
        lock.unlock();
        std::this_thread::sleep_for(nap);
        lock.lock();
        sweep();
        if (requests_.size() >= capacity - capacity / 8)
            nap_ = std::min<Duration>(2 * nap, 20ms);
        else if (requests_.size() < capacity / 2)
            nap_ = shortest_nap;
    } while (requests_.size() >= capacity);
}

} // namespace ctrl
