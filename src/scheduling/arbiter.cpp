#include "scheduling/arbiter.hpp"

#include "devices/device_lane.hpp"
#include "scheduling/priorities.hpp"

namespace ctrl {
namespace {

// A few times what reprogramming a board takes.
constexpr Duration reload_patience = std::chrono::seconds(4);

} // namespace

bool Arbiter::anything_in_flight() const {
    return std::ranges::any_of(lanes_, [](const auto &lane) { return lane->running() != nullptr; });
}

bool Arbiter::enqueue() {
    ReadyList::Front top;
    for (const auto &lane : lanes_)
        if (const ReadyList::Front front = lane->next(loaded_); front.goes_before(top, loaded_))
            top = front;
    if (!top.node)
        return false;
    if (const std::optional<bool> enqueued = ageing_.due() ? give_turn() : std::nullopt)
        return *enqueued;

    int floor = top.level.priority;
    if (Priorities::in_use())
        for (const auto &lane : lanes_)
            if (const Request *running = lane->running())
                floor = std::max(floor, running->priority());

    bool enqueued = false, completed = false, passed_over = false;
    for (const auto &lane : lanes_) {
        const ReadyList::Front front = lane->next(loaded_);
        if (!front.node)
            continue;
        const bool held = front.level.priority < floor ||
                          (!front.level.suits(loaded_) &&
                           (front.node != top.node || (loaded_ && anything_in_flight())));
        passed_over |= held || lane->levels() > 1;
        if (!held && lane->can_take(front, reloads_)) {
            enqueued = true;
            completed |= admit(*lane, front);
        }
    }
    if (!passed_over)
        ageing_.restart();
    else if (completed)
        ageing_.pass();
    return enqueued;
}

// The oldest request runs one slice, or all of them if that takes a reload. The result says whether
// a step was enqueued, and is nothing if the others may go on meanwhile.
std::optional<bool> Arbiter::give_turn() {
    DeviceLane *lane = nullptr;
    ReadyList::Front oldest;
    for (const auto &candidate : lanes_) {
        if (const ReadyList::Front front = candidate->oldest(); front.older_than(oldest)) {
            lane = candidate.get();
            oldest = front;
        }
    }
    const bool reload = !oldest.level.suits(loaded_);
    if (!lane || (reload && !ageing_.due(reload_patience)))
        return {};
    if (reload && anything_in_flight())
        return false;
    if (!lane->can_take(oldest, reloads_))
        return {};
    reloaded_for_turn_ |= reload;
    if (admit(*lane, oldest) || !reloaded_for_turn_) {
        ageing_.restart();
        reloaded_for_turn_ = false;
    }
    return true;
}

// True if that was the request's last step.
bool Arbiter::admit(DeviceLane &lane, const ReadyList::Front &front) {
    if (!front.level.suits(loaded_))
        reloads_ |= std::exchange(loaded_, front.level.configuration) != nullptr;
    return lane.enqueue(front);
}

} // namespace ctrl
