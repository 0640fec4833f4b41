// Cache blocking across launches. A worker that starts a launch too large for the caches looks for
// the launches that wait for nothing else, and runs them with it, piece by piece.
#pragma once

#include "host/worker_pool.hpp"
#include "queue/request.hpp"

namespace ctrl {

// Constant once made, so any thread may use it.
class CacheBlocker {
  public:
    // CTRL_BLOCKING_CACHE overrides the size of a core's cache.
    explicit CacheBlocker(WorkerPool &workers);

    // Whether launches of a kernel on tiles of this size are blocked, given a run of them.
    [[nodiscard]] bool suits(const CtrlPrototype &prototype, std::size_t bytes) const;

    // For a ready launch of a CPU kernel. True if it has been run with others, which are then left
    // with nothing to do but end in their turn.
    bool run_with_followers(Request &launch) const {
        const auto [x, y, z] = launch.threads.count;
        return x * y * z >= least_threads_ && launch.has_successors() && try_to_run(launch);
    }

  private:
    bool try_to_run(Request &launch) const;

    WorkerPool &workers_;
    const std::size_t cache_bytes_;
    const std::int64_t least_threads_;
};

} // namespace ctrl
