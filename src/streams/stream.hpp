// The host's side of a running pipeline.
//
//   push -> an inlet's open slot -> the engine -> the stream's thread -> the backlog -> pop
//
// Whoever fills a slot submits it. The stream's thread collects the results in order, submits the
// batches that are overdue, and makes those of a Generator and of the end. A full backlog stops it,
// and so leaves the pushers no slot.
#pragma once

#include "streams/engine.hpp"
#include "streams/statistics.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace ctrl {
class WorkerPool;
}

namespace ctrl::streams {

// Locks are taken in this order: starting_, an inlet's or popping_, submitting_, mutex_.
class Stream {
  public:
    Stream(const CtrlPipeline &given, PCtrl controller);
    Stream(const Stream &) = delete;
    ~Stream();

    [[nodiscard]] const Pipeline &pipeline() const { return pipeline_; }

    // These are those of <ctrl/stream.h>. They throw what has failed the stream.
    std::int64_t push(int replica, const std::byte *tuples, std::int64_t count, double seconds);
    std::int64_t pop(std::byte *tuples, std::int64_t capacity, double seconds);
    void flush();
    void sync();
    void end();
    int wait(double seconds);
    void cancel();
    void drain(); // before a close
    CtrlStreamStats stats();

    // Calls `use` with the host's image of the state, between two batches.
    void with_state(const State &state, bool write, const std::function<void(std::byte *)> &use);

    // Cancels it, and waits for its thread unless that is the caller.
    void halt();
    // A failure that no call has reported.
    void report_at_exit();
    [[nodiscard]] bool on_own_thread() const { return std::this_thread::get_id() == own_thread_; }

  private:
    using Lock = std::unique_lock<std::mutex>;
    using Deadline = Clock::time_point;

    // Its own mutex guards it. `due` is written under `mutex_` too, and may be read under either.
    struct Inlet {
        std::timed_mutex mutex;
        int replica = 0;
        bool ended = false;
        int slot = -1;
        std::byte *tuples = nullptr;
        std::int64_t count = 0;
        Clock::time_point opened, due = Clock::time_point::max();
    };
    struct Flight {
        int slot;
        std::int64_t tuples;
        Clock::time_point entered;
    };
    struct Block {
        std::unique_ptr<std::byte[]> bytes;
        std::size_t size, popped = 0;
    };

    // Runs `step`, whose failure is the stream's.
    template <class Step>
    void failing(const Step &step);
    void check();
    template <class Ready>
    bool await(Lock &lock, Deadline deadline, bool needs_pops, const Ready &ready);
    void notify(Lock &lock);

    void start();
    int take_slot(Deadline deadline);
    void submit(int slot, const Batch &batch, Clock::time_point entered);
    void send(Inlet &inlet);
    std::int64_t copy_in(Inlet &inlet, const std::byte *tuples, std::int64_t count,
                         Deadline deadline);
    std::int64_t lend(Inlet &inlet, const std::byte *tuples, std::int64_t count, Deadline deadline);
    void send_all(bool ending);

    void serve();
    void send_overdue();
    [[nodiscard]] Deadline next_due() const;
    bool next_own_batch(Batch &batch);
    void complete(const Flight &flight);
    void deliver(std::span<const std::byte> tuples);

    const Pipeline pipeline_;
    const Duration flush_after_;
    const std::uint64_t to_generate_;
    bool (*const consume_)(void *, const void *, std::int64_t);
    void *const context_;
    const bool hosted_; // by an interpreter, which a failure must not end
    WorkerPool &workers_;
    std::deque<Inlet> inlets_;
    std::unique_ptr<Engine> engine_;

    std::mutex starting_, submitting_;
    std::timed_mutex popping_;
    std::atomic<bool> started_{false}, stopped_{false}; // they change under `mutex_`
    std::atomic<bool> overdue_{false};                  // a batch may be, and a push has its inlet
    std::atomic<std::uint32_t> changes_{0};             // lets a waiter spin before it sleeps

    // `mutex_` guards these.
    std::mutex mutex_;
    std::condition_variable changed_;
    std::vector<int> free_slots_;
    std::deque<Flight> flights_;
    std::uint64_t completed_ = 0; // flights
    std::deque<Block> backlog_;   // its first block belongs to whoever holds `popping_`
    std::size_t backlog_bytes_ = 0;
    int entry_ = 0; // the next batch that is not pushed: its entry, and its first index
    std::uint64_t first_ = 0;
    bool ended_ = false, finished_ = false, discarding_ = false, reported_ = false;
    Deadline stalled_since_ = Deadline::max(); // the backlog has been full, with no pop
    std::weak_ptr<void> popper_;               // the last thread to pop, while it lives
    std::optional<Error> failure_;
    Statistics statistics_;

    std::atomic<std::thread::id> own_thread_;
    std::thread thread_;
};

} // namespace ctrl::streams
