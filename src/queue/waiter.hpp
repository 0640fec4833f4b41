// Lets a user's thread wait for requests, as one more node of the graph.
#pragma once

#include "dependencies/rules.hpp"
#include "support/signal.hpp"

#include <mutex>

namespace ctrl {

// Releases the issue lock until the predecessors have ended.
inline void wait_for(Predecessors &found, std::unique_lock<std::mutex> &lock, Duration spin) {
    struct Waiter final : Executor {
        void push(Node &) override { ended.raise(); }
        Signal ended;
    } waiter;
    Node node;
    if (node.link_after(found.distinct(), waiter))
        return;
    lock.unlock();
    waiter.ended.wait(spin);
    lock.lock();
}

} // namespace ctrl
