// The requests in flight for one controller. The issue lock guards it.
//
// An executor only marks a request as ended. The issuer finds those later, in sweeps whose cost is
// spread over the requests issued, so that the two share no counter.
#pragma once

#include "queue/request.hpp"

#include <deque>

namespace ctrl {

// Every request that was ever needed at once.
class RequestPool {
  public:
    Request &take();
    void give_back(Request &request) { spare_.push_back(&request); }

    // Of the newest request.
    [[nodiscard]] std::uint64_t serial() const { return serial_; }

  private:
    std::deque<Request> all_;
    std::vector<Request *> spare_;
    std::uint64_t serial_ = 0;
};

class Queue {
  public:
    // An issuer waits while this many are in flight.
    static constexpr std::size_t capacity = 16384;

    explicit Queue(RequestPool &pool) : pool_(pool) {}

    // Called before a call issues anything. It may release the lock for a while.
    void make_room(std::unique_lock<std::mutex> &lock) {
        if (requests_.size() >= next_sweep_)
            sweep_or_wait(lock);
    }

    // A blank request that counts as in flight. It must be linked before the lock is released.
    Request &add(Request::Kind kind, CtrlSite site);

    // Finds requests whose ends imply the ends of all.
    void find_last(Predecessors &found);

    // Finds the requests that are wanted. It looks at every one in flight.
    template <class Wanted>
    void find(Predecessors &found, Wanted &&wanted) {
        for (Request *request : requests_)
            if (!request->ended() && wanted(*request))
                found.add(request->ticket());
    }

    // Gives the ended requests back to the pool.
    void sweep();
    void sweep_if_due() {
        if (requests_.size() >= next_sweep_)
            sweep();
    }

    // For a queue that will not be used again.
    void trim() { requests_.shrink_to_fit(); }

    FailureLog failures;

  private:
    static constexpr std::size_t shortest_sweep = 64;
    static constexpr Duration shortest_nap = std::chrono::microseconds(200);

    void sweep_or_wait(std::unique_lock<std::mutex> &lock);

    RequestPool &pool_;
    std::vector<Request *> requests_;
    std::size_t next_sweep_ = shortest_sweep;
    Duration nap_ = shortest_nap;
};

} // namespace ctrl
