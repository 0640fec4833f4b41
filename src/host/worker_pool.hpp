// The threads that do the host's share of the work: small requests side by side, and large ones in
// chunks that idle workers help with.
#pragma once

#include "dependencies/node_list.hpp"
#include "host/topology.hpp"

#include <functional>
#include <mutex>
#include <vector>

namespace ctrl {

// It lives until the process ends.
class WorkerPool final : public Executor {
  public:
    // `run` performs a node; the pool ends it. CTRL_THREADS overrides the number of workers.
    WorkerPool(const Topology &topology, void (*run)(Node &));

    [[nodiscard]] int size() const { return static_cast<int>(workers_.size()); }

    void push(Node &node) override;

    // Calls body(0) to body(chunks - 1), on this thread and on idle workers. Each worker starts on
    // the same share every time, so that its cache stays useful. Rethrows the first exception.
    template <class Body>
    void spread(std::size_t chunks, const Body &body) {
        spread_job(chunks, std::cref(body));
    }

    // Lets the calling thread, and the threads that a library starts from it, use every core.
    void unbind_caller();

  private:
    struct alignas(cache_line) Worker {
        Signal wake;
        int index = 0;
        bool bound = false; // its own thread alone touches this
    };
    struct Job;
    struct Work {
        Node *node = nullptr;
        Job *job = nullptr;
    };
    using Guard = std::unique_lock<SpinLock>;

    void spread_job(std::size_t chunks, const std::function<void(std::size_t)> &body);
    [[noreturn]] void serve(Worker &self);
    Work find_work(Worker &self);
    void run_chain(Node *node);
    void take_part(Job &job, int share, Worker *self);
    void wake_for(Guard &guard, std::size_t wanted, int except = -1);

    static inline thread_local Worker *current_ = nullptr;

    const Topology &topology_;
    void (*const run_)(Node &);
    std::vector<Worker> workers_;

    alignas(cache_line) SpinLock lock_; // guards all below
    std::size_t ready_count_ = 0;
    NodeList ready_;
    // Workers that are awake and will look for work. One may add itself without the lock.
    std::atomic<std::size_t> searching_;
    std::vector<Job *> jobs_;
    std::vector<Worker *> sleepers_;
    // Changes when there is new work. Searching workers poll it without the lock.
    alignas(cache_line) std::atomic<std::uint32_t> postings_{0};
};

} // namespace ctrl
