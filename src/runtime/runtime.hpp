// The one runtime of the process.
#pragma once

#include "blocking/cache_blocker.hpp"
#include "check/hooks.hpp"
#include "devices/registry.hpp"
#include "host/store_tuner.hpp"
#include "runtime/controller.hpp"
#include "trace/hooks.hpp"

#include <list>

namespace ctrl {

// It is made on first use and never destroyed, so that static destructors may still call the API.
class Runtime {
  public:
    Runtime(); // for `get` alone
    static Runtime &get();
    static bool started();

    // Throws in a task, and in the child of a fork, where the runtime's threads do not exist.
    static Runtime &for_call();
    static bool usable_here();

    Controller &open(Target target, CtrlPolicy policy);

    // These need the issue lock.
    void close(Controller &controller);
    HostLane &host_lane(Controller &controller, int number);
    [[nodiscard]] bool any_host_task() const; // that has not ended

    // Both before any thread starts.
    const bool checks = checker::start();
    const bool traced = trace::start();
    Topology topology;
    WorkerPool workers;
    const CacheBlocker cache_blocker{workers};
    Registry registry;
    HostCache host_cache;
    StoreTuner store_tuner;
    LaneResources main_thread_resources{registry.cpu().driver(), nullptr};

    // Program order is the order in which calls take this lock. It is held only while a call
    // updates the graph, never while it waits (but for a group's first pieces), and the runtime's
    // own threads never take it.
    alignas(cache_line) std::mutex issue_lock;
    std::atomic<int> waiting_calls{0}; // for that lock

    // The issue lock guards these.
    RequestPool requests;
    TileTable tiles;
    Predecessors found;                // scratch
    std::vector<TaskOperand> operands; // scratch
    bool exiting = false;              // no later step would wait for a request, so each call does
    bool has_groups = false;
    Controller own; // for the calls that name no controller
    std::list<Controller> controllers;
    struct Release {
        Ticket ticket;
        std::size_t bytes;
        MemorySet memories; // in which the tile has images
    };
    std::deque<Release> releases; // of freed tiles that work in flight still uses
    std::size_t release_bytes = 0;
    struct Scratch {
        const Device *user;
        CtrlTile tile;
    };
    std::deque<Scratch> scratch; // for ScratchTiles, the least recently used first

  private:
    bool forked_ = false;
    std::list<Controller> closed_; // kept for a while, so that a use after destroy is detected
    std::deque<HostLane> lanes_;
    std::vector<HostLane *> spare_lanes_;
};

} // namespace ctrl
