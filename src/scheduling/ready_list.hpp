// Ready nodes by priority, and first in, first out within one. For one thread at a time.
#pragma once

#include "dependencies/node_list.hpp"

#include <map>

namespace ctrl {

class ReadyList {
  public:
    // Nodes that are alike in these share a queue.
    struct Level {
        int priority = 0;
        const void *configuration = nullptr; // what a device must be set up with, if anything

        bool operator==(const Level &) const = default;
        // The most urgent first.
        bool operator<(const Level &other) const {
            return priority != other.priority ? priority > other.priority
                                              : std::less()(configuration, other.configuration);
        }
        [[nodiscard]] bool suits(const void *loaded) const {
            return !configuration || configuration == loaded;
        }
    };

    // The first node of a level, or none.
    struct Front {
        Node *node = nullptr;
        Level level{};

        // The more urgent goes first, then the one that suits the device as it is, then the older.
        [[nodiscard]] bool goes_before(const Front &other, const void *loaded) const;
        [[nodiscard]] bool older_than(const Front &other) const {
            return node && (!other.node || node->serial() < other.node->serial());
        }
    };

    [[nodiscard]] bool empty() const { return plain_.empty() && others_.empty(); }
    [[nodiscard]] std::size_t levels() const { return others_.size() + !plain_.empty(); }

    void push(Node &node, const void *configuration = nullptr) {
        const Level level{node.priority(), configuration};
        (level == Level{} ? plain_ : others_[level]).push(node);
    }

    [[nodiscard]] Front best(const void *loaded = nullptr) const {
        return others_.empty() ? plain_front() : best_of_all(loaded);
    }
    [[nodiscard]] Front oldest() const;

    Node &pop(const Front &front) {
        return front.level == Level{} ? plain_.pop() : pop_other(front.level);
    }

    // After priorities have changed.
    void sort();

  private:
    [[nodiscard]] Front plain_front() const { return {plain_.empty() ? nullptr : &plain_.front()}; }
    [[nodiscard]] Front best_of_all(const void *loaded) const;
    Node &pop_other(const Level &level);

    NodeList plain_;                   // the default level, which costs no allocation
    std::map<Level, NodeList> others_; // none is empty
};

} // namespace ctrl
