// Turns the ready requests of one lane into the backend's commands, and ends them as its fences
// pass.
#pragma once

#include "dependencies/node_list.hpp"
#include "devices/lane_resources.hpp"
#include "devices/staging_ring.hpp"
#include "queue/request.hpp"
#include "trace/lane_timer.hpp"

#include <deque>

namespace ctrl {

class WorkerPool;

// Only the device's thread uses it, but for `push` and `newest`.
class DeviceLane final : public Executor {
  public:
    DeviceLane(Device &device, WorkerPool &workers, Inbox &inbox, std::size_t number,
               bool computes);

    void push(Node &node) override { inbox_.post(node); }
    void receive(Node &node) { waiting_.push(node); }

    // Each does a little, without waiting, and returns whether there was anything to do.
    bool enqueue();
    bool retire();

    // Brief commands share a fence. This ends their batch, so that they run.
    void flush();

    [[nodiscard]] bool busy() const { return !in_flight_.empty() || !waiting_.empty(); }

    // The last request that was given this lane, and what it needs; the issue lock guards them.
    Ticket newest;
    const void *configuration = nullptr;

  private:
    // The commands of one request, or of one piece of a staged copy.
    struct Step {
        Request *request = nullptr;
        bool ends_request = true;
        bool failed = false;
        StagingRing::Piece staged{};
        std::optional<backend::Rect> unpack{}; // from the staged piece to the host's image
    };

    // The steps up to one fence.
    struct Batch {
        std::size_t steps = 0;
        Clock::time_point begun;
    };

    [[nodiscard]] bool can_take(const Request &request) const;
    void enqueue_step(Step &step, bool brief);
    void enqueue_task(Request &request, bool brief);
    void enqueue_copy(Request &request);
    void enqueue_staged(Step &step);
    bool needs_staging(const Request &request);
    void retire_step(Duration took);
    void fail(Step &step);

    Device &device_;
    WorkerPool &workers_;
    Inbox &inbox_;
    std::unique_ptr<backend::Lane> lane_;
    LaneResources resources_;
    std::unique_ptr<trace::LaneTimer> timer_; // null with no trace

    NodeList waiting_;
    std::deque<Step> in_flight_;
    std::deque<Batch> fenced_;
    Batch open_;
    Clock::time_point last_retired_;

    std::optional<StagingRing> small_ring_, large_ring_; // made on first need
    StagingRing *ring_ = nullptr;                        // that of the first waiting request
    std::optional<RectCursor> staging_; // how far the first waiting request has been staged
};

} // namespace ctrl
