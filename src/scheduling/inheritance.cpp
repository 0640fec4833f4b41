#include "scheduling/inheritance.hpp"

#include <algorithm>

namespace ctrl {

// No request is more urgent than one that it waits for, so the walk ends where nothing is raised.
void pass_priority_back(const Request &request) {
    const int priority = request.priority();
    boost::container::small_vector<const Request *, 16> to_visit{&request};
    boost::container::small_vector<Executor *, 8> executors;
    while (!to_visit.empty()) {
        const Request &after = *to_visit.back();
        to_visit.pop_back();
        for (Node *before : after.predecessors) {
            // One that has been reused since has the later serial.
            if (before->serial() > after.serial() || before->priority() >= priority ||
                before->ended())
                continue;
            before->set_priority(priority);
            to_visit.push_back(static_cast<Request *>(before));
            if (std::ranges::find(executors, &before->executor()) == executors.end())
                executors.push_back(&before->executor());
        }
    }
    for (Executor *executor : executors)
        executor->reconsider();
}

} // namespace ctrl
