#include "devices/lane_resources.hpp"

#include <algorithm>

namespace ctrl {

LaneResources::~LaneResources() {
    for (const Handle &handle : handles_)
        if (handle.destroy)
            handle.destroy(handle.value);
}

void *LaneResources::handle(void *(*create)(), void (*destroy)(void *)) {
    if (const auto known = std::ranges::find(handles_, create, &Handle::create);
        known != handles_.end())
        return known->value;
    void *value = create();
    if (value)
        handles_.push_back({create, destroy, value});
    return value;
}

void *LaneResources::workspace(std::size_t bytes) {
    if (workspaces_.empty() || bytes > workspace_bytes_) {
        bytes = std::max({bytes, 2 * workspace_bytes_, std::size_t{1}});
        workspaces_.push_back(device_.allocate(bytes));
        workspace_bytes_ = bytes;
    }
    return workspaces_.back()->address();
}

} // namespace ctrl
