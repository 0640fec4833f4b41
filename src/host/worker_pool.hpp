// The threads that do the host's share of the work: small requests side by side, and large ones in
// chunks that idle workers help with.
#pragma once

#include "host/job.hpp"
#include "host/topology.hpp"
#include "scheduling/ageing.hpp"
#include "scheduling/priorities.hpp"
#include "scheduling/ready_list.hpp"

#include <array>
#include <deque>
#include <mutex>

namespace ctrl {

// It lives until the process ends.
class WorkerPool final : public Executor {
  public:
    // `run` performs a node; the pool ends it. CTRL_THREADS overrides the number of workers.
    WorkerPool(const Topology &topology, void (*run)(Node &));

    // Starts the threads, once nothing can fail that would destroy the pool.
    void start();

    [[nodiscard]] int size() const { return static_cast<int>(workers_.size()); }

    // How many workers share a job now.
    [[nodiscard]] int width() const {
        return std::max(size() - lent_.load(std::memory_order_relaxed), size() - size() / 4);
    }

    // A thread that is busy polling a device needs a core on which no worker is bound. While it has
    // borrowed one, the last worker runs only what no other is free for.
    void lend_core() { lent_++; }
    void return_core() { lent_--; }

    // Whether a thread may spin for a millisecond while an accelerator works.
    [[nodiscard]] bool has_spare_cores() const { return size() >= 4; }
    // The host's work will come between an accelerator's steps, and waking sixteen workers for it
    // takes 30 µs.
    void linger();

    [[nodiscard]] bool any_asleep() const { return sleepers_ > 0; }

    void push(Node &node) override;
    void reconsider() override;

    // While it lives, this thread's work, and the jobs that it spreads, are as urgent as the node.
    class Running {
      public:
        explicit Running(const Node *node) : slot_(running_), outer_(std::exchange(slot_, node)) {}
        Running(const Running &) = delete;
        Running &operator=(const Running &) = delete;
        ~Running() { slot_ = outer_; }

      private:
        const Node *&slot_;
        const Node *outer_;
    };

    // Long work calls this about once a millisecond. A worker then does what is more urgent first.
    static void give_way() {
        if (Priorities::in_use() && current_)
            current_->pool->serve_urgent(*current_);
    }

    // Calls body(0) to body(chunks - 1), on this thread and on idle workers. Rethrows the first
    // exception.
    template <class Body>
    void spread(std::uint32_t chunks, const Body &body) {
        const auto call = [](const void *of, std::size_t chunk) {
            give_way();
            (*static_cast<const Body *>(of))(chunk);
        };
        run_job({call, &body}, chunks);
    }

    // Lets the calling thread, and the threads that a library starts from it, use every core.
    void unbind_caller();

  private:
    static constexpr std::size_t max_jobs = 8;

    struct alignas(2 * cache_line) Worker {
        // It is awake, and will look for ready nodes before it does anything long.
        std::atomic<bool> idle{true};
        bool asleep = false; // the pool's lock guards this
        Signal wake;
        int index = 0;
        WorkerPool *pool = nullptr;

        // Its own thread alone touches these.
        alignas(cache_line) bool bound = false;
        bool just_woken = false;
        int suspended = 0; // pieces of work on its stack that have given way
        std::array<std::uint32_t, max_jobs> seen{}; // of the notices
        std::array<Clock::time_point, max_jobs> steal_at{};
    };
    using Guard = std::unique_lock<SpinLock>;

    [[noreturn]] void serve(Worker &self);
    bool run_ready(Worker &self);
    Node *take_ready(std::optional<int> above);
    [[nodiscard]] bool ready_above(int priority) const;
    void serve_urgent(Worker &self);
    bool help_urgent(Worker &self, int above);
    void wait_giving_way(Job &job);
    bool help(Worker &self, std::size_t slot, Clock::time_point now);
    void sleep(Worker &self);
    void get_busy(Worker &self);
    void bind(Worker &self);
    void run_job(ChunkBody body, std::uint32_t chunks);
    void wake_for_nodes(Guard &guard);
    void wake_for_job(const Job &job, int except);
    template <class Wanted>
    void wake(Guard &guard, std::size_t count, Wanted &&wanted);

    static inline thread_local Worker *current_ = nullptr;
    static inline thread_local const Node *running_ = nullptr;

    const Topology &topology_;
    void (*const run_)(Node &);
    std::vector<Worker> workers_;
    std::deque<Job> jobs_;

    alignas(2 * cache_line) std::atomic<int> lent_{0};
    std::atomic<int> sleepers_{0};      // written under the lock
    std::atomic<Duration> search_time_; // after which an idle worker sleeps

    // For each job: odd while it is open, and different for each use. Idle workers poll these.
    alignas(2 * cache_line) std::array<std::atomic<std::uint32_t>, max_jobs> notices_{};
    std::array<std::atomic<int>, max_jobs> owner_shares_{};
    std::array<std::atomic<const Node *>, max_jobs> owners_{}; // the requests, if any

    alignas(2 * cache_line) SpinLock lock_;
    // These two are written under the lock. No ready node is more urgent than the second.
    std::atomic<std::size_t> ready_count_{0};
    std::atomic<int> top_priority_{0};
    bool unsorted_ = false;
    Ageing ageing_;
    ReadyList ready_;
};

} // namespace ctrl
