// A controller: a device or a group, a policy, and the requests issued through it.
#pragma once

#include "devices/registry.hpp"
#include "host/host_lane.hpp"
#include "memory/operand.hpp"
#include "queue/queue.hpp"

#include <boost/container/flat_map.hpp>

#include <unordered_set>

namespace ctrl::extension {
class Layer;
}

// The issue lock guards all that is not constant.
struct CtrlController {
    CtrlController(ctrl::Target driven, CtrlPolicy policy, ctrl::RequestPool &requests)
        : device(driven.device), group(driven.group), synchronous(policy == CTRL_POLICY_SYNC),
          queue(requests) {}

    template <class Visit>
    void for_each_device(Visit &&visit) const {
        if (!group)
            return visit(device);
        for (const ctrl::Group::Member &member : group->members)
            visit(*member.device);
    }

    ctrl::Device &device;                    // of a group, the first member
    ctrl::Group *const group;                // null for one device
    ctrl::extension::Layer *layer = nullptr; // set before any other thread knows the controller
    bool synchronous;
    const bool hosted = ctrl::error_mode() == CTRL_ERRORS_HOSTED;
    int priority = 0;
    std::atomic<bool> destroyed{false};
    ctrl::Queue queue;
    boost::container::flat_map<int, ctrl::HostLane *> lanes;
    std::unordered_set<ctrl::TileSlot *> wraps; // used since the last sync, which writes them back
};

namespace ctrl {
using Controller = CtrlController;
}
