// Turns the ready requests of one lane into the backend's commands, and ends them as its fences
// pass.
#pragma once

#include "dependencies/node_list.hpp"
#include "devices/lane_resources.hpp"
#include "devices/staging_ring.hpp"
#include "queue/request.hpp"
#include "scheduling/ready_list.hpp"
#include "scheduling/slicer.hpp"
#include "trace/lane_timer.hpp"

#include <deque>

namespace ctrl {

class WorkerPool;

// Only the thread that drives the device uses it, but for `push`, `reconsider` and `newest`.
class DeviceLane final : public Executor {
  public:
    using Front = ReadyList::Front;

    // What a device's lanes have in common.
    struct Shared {
        Device &device;
        WorkerPool &workers;
        Inbox &inbox;
        Slicer &slicer;
    };

    DeviceLane(const Shared &shared, std::unique_ptr<backend::Lane> lane,
               const trace::LaneName &name, bool computes);

    void push(Node &node) override { inbox_.post(node); }
    void reconsider() override { unsorted_.store(true, std::memory_order_release); }
    void receive(Node &node, const void *needed) { waiting_.push(node, needed); }

    // The requests that may be enqueued next: the best on a device that holds `loaded`, and the
    // oldest.
    Front next(const void *loaded) {
        if (unsorted_.load(std::memory_order_relaxed) && unsorted_.exchange(false))
            waiting_.sort();
        return staging_ ? staged_front() : waiting_.best(loaded);
    }
    [[nodiscard]] Front oldest() const { return staging_ ? staged_front() : waiting_.oldest(); }
    [[nodiscard]] std::size_t levels() const { return waiting_.levels(); }

    // Little is enqueued ahead while a later request might have to go first.
    [[nodiscard]] bool can_take(const Front &front, bool reloads) const;
    // One step of it. True if that was its last.
    bool enqueue(const Front &front);

    // Ends the oldest batch if its fence has passed, and says whether it has.
    bool retire();

    // A function that sleeps until `retire` would succeed, if the backend has one.
    std::function<void()> sleeper();
    // The request that this would wait for.
    [[nodiscard]] const Request &first_fenced() const {
        return *in_flight_[fenced_.front().steps - 1].request;
    }

    // Brief commands share a fence. This ends their batch, so that they run.
    void flush();

    [[nodiscard]] bool busy() const { return !in_flight_.empty() || !waiting_.empty() || staging_; }
    // The last that was enqueued, unless it has ended.
    [[nodiscard]] const Request *running() const {
        return in_flight_.empty() ? nullptr : in_flight_.back().request;
    }

    // The last request that was given this lane, and what it needs; the issue lock guards them.
    alignas(cache_line) Ticket newest;
    const void *configuration = nullptr;

  private:
    // The commands of one request, or of one piece of a staged copy or one slice of a launch.
    struct Step {
        Request *request = nullptr;
        bool ends_request = true;
        bool failed = false;
        Slicer::Slice slice{};
        StagingRing::Piece staged{};
        std::optional<backend::Rect> unpack{}; // from the staged piece to the host's image
    };

    // The steps up to one fence.
    struct Batch {
        std::size_t steps = 0;
        Clock::time_point begun;
        bool brief = true; // or else it has one step
    };

    [[nodiscard]] Front staged_front() const { return {staged_, {staged_->priority()}}; }
    void enqueue_step(Step &step, bool brief);
    void enqueue_task(Step &step, bool brief);
    void enqueue_copy(Request &request);
    void enqueue_staged(Step &step);
    bool needs_staging(const Request &request);
    void retire_step(Duration took);
    void fail(Step &step);

    alignas(cache_line) Device &device_;
    WorkerPool &workers_;
    Inbox &inbox_;
    Slicer &slicer_;
    std::unique_ptr<backend::Lane> lane_;
    LaneResources resources_;
    std::unique_ptr<trace::LaneTimer> timer_; // null with no trace

    ReadyList waiting_;
    std::atomic<bool> unsorted_{false};
    std::deque<Step> in_flight_;
    std::deque<Batch> fenced_;
    Batch open_;
    std::size_t long_steps_ = 0; // in flight
    Clock::time_point last_retired_;

    std::optional<StagingRing> small_ring_, large_ring_; // made on first need
    // A staged copy that has begun waits no more, and goes on before any other request.
    std::optional<RectCursor> staging_; // how far it has come
    Request *staged_ = nullptr;
    StagingRing *ring_ = nullptr;
};

} // namespace ctrl
