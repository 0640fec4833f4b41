// The functions of <ctrl/priority.h>.
#include "api/boundary.hpp"
#include "scheduling/priorities.hpp"

#include <ctrl/priority.h>

using namespace ctrl;

namespace {

// What each ctrl_priority_begin of this thread has replaced. Past this depth, an end restores
// nothing until the spans are few enough again.
thread_local std::array<std::optional<int>, 64> replaced;
thread_local std::size_t depth = 0;

} // namespace

CtrlStatus ctrl_set_priority(CtrlSite site, PCtrl ctrl, int priority) {
    return guarded(site, "Ctrl_SetPriority", [&](Runtime &runtime) {
        const std::lock_guard lock(runtime.issue_lock);
        checked(ctrl).priority = priority;
        Priorities::begin_use();
    });
}

void ctrl_priority_begin(int priority) {
    Priorities::begin_use();
    const std::optional<int> outer = std::exchange(Priorities::of_thread, priority);
    if (depth++ < replaced.size())
        replaced.at(depth - 1) = outer;
}

CtrlStatus ctrl_priority_end(CtrlStatus status) {
    if (depth == 0)
        return status;
    depth--;
    if (depth < replaced.size())
        Priorities::of_thread = replaced.at(depth);
    return status;
}

CtrlStatus ctrl_set_schedule(CtrlSite site, PCtrl ctrl, CtrlSchedule schedule) {
    return guarded(site, "Ctrl_SetSchedule", [&](Runtime &) {
        if (schedule != CTRL_SCHEDULE_AFFINITY && schedule != CTRL_SCHEDULE_FIRST_COME)
            raise(CTRL_ERROR_INVALID,
                  "the schedule is {}: give CTRL_SCHEDULE_AFFINITY or CTRL_SCHEDULE_FIRST_COME",
                  static_cast<int>(schedule));
        checked(ctrl).for_each_device([&](const Device &device) {
            if (device.thread())
                device.thread()->first_come = schedule == CTRL_SCHEDULE_FIRST_COME;
        });
    });
}

uint64_t ctrl_reloads(CtrlSite site, PCtrl ctrl) {
    std::uint64_t reloads = 0;
    guarded(site, "Ctrl_Reloads", [&](Runtime &) {
        checked(ctrl).for_each_device(
            [&](const Device &device) { reloads += device.driver().reloads(); });
    });
    return reloads;
}
