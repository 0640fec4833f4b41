// Lets a user's thread wait for requests, as one more node of the graph.
#pragma once

#include "dependencies/rules.hpp"
#include "support/signal.hpp"

#include <memory>
#include <mutex>

namespace ctrl {

// The executor of a node that a user's thread runs itself, or only waits for.
struct Waiter final : Executor {
    void push(Node &) override { ready.raise(); }
    Signal ready;
};

// Releases the issue lock until the predecessors have ended, or for at most `limit`; false if that
// was not enough. The node then stays in the graph, and frees itself.
inline bool wait_at_most(Predecessors &found, std::unique_lock<std::mutex> &lock, Duration spin,
                         Duration limit) {
    if (found.distinct().empty() || limit == Duration::zero())
        return found.distinct().empty();
    struct Lingerer final : Executor {
        void push(Node &) override {
            const std::shared_ptr<Lingerer> last = std::move(self);
            ended = true;
            wake.raise();
        }
        Node node;
        Signal wake;
        std::atomic<bool> ended{false};
        std::shared_ptr<Lingerer> self;
    };
    const auto waiter = std::make_shared<Lingerer>();
    waiter->self = waiter;
    if (waiter->node.link_after(found.distinct(), *waiter))
        waiter->push(waiter->node);
    lock.unlock();
    waiter->wake.wait(std::min(spin, limit), limit);
    lock.lock();
    return waiter->ended;
}

} // namespace ctrl
