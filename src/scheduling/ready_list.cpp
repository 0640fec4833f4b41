#include "scheduling/ready_list.hpp"

namespace ctrl {

bool ReadyList::Front::goes_before(const Front &other, const void *loaded) const {
    if (!node || !other.node)
        return node != nullptr;
    if (level.priority != other.level.priority)
        return level.priority > other.level.priority;
    if (level.suits(loaded) != other.level.suits(loaded))
        return level.suits(loaded);
    return older_than(other);
}

ReadyList::Front ReadyList::best_of_all(const void *loaded) const {
    Front best = plain_front();
    for (const auto &[level, nodes] : others_) {
        if (best.node && level.priority < best.level.priority)
            break;
        if (const Front front{&nodes.front(), level}; front.goes_before(best, loaded))
            best = front;
    }
    return best;
}

ReadyList::Front ReadyList::oldest() const {
    Front oldest = plain_front();
    for (const auto &[level, nodes] : others_)
        if (const Front front{&nodes.front(), level}; front.older_than(oldest))
            oldest = front;
    return oldest;
}

Node &ReadyList::pop_other(const Level &level) {
    const auto queue = others_.find(level);
    Node &node = queue->second.pop();
    if (queue->second.empty())
        others_.erase(queue);
    return node;
}

void ReadyList::sort() {
    std::map<Level, NodeList> all = std::exchange(others_, {});
    all[{}] = std::exchange(plain_, {});
    for (auto &[level, nodes] : all)
        while (!nodes.empty())
            push(nodes.pop(), level.configuration);
}

} // namespace ctrl
