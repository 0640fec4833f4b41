#include "devices/device_thread.hpp"

#include "devices/device.hpp"
#include "support/thread.hpp"

#include <sys/prctl.h>

#include <algorithm>
#include <future>

namespace ctrl {
namespace {

using namespace std::chrono_literals;

constexpr Duration spin_time = 200us;

// How long commands are enqueued before their batches are sent and the fences are polled.
constexpr Duration enqueue_time = 30us;

// After so many brief launches in a row, running them side by side cannot pay for the fences.
constexpr int long_streak = 8;
} // namespace

DeviceThread::DeviceThread(Device &device, WorkerPool &workers) : device_(device) {
    const auto opened = std::make_shared<std::promise<void>>();
    start_thread("ctrl-device", [this, opened, &workers] {
        try {
            const std::size_t count = transfer_lanes + std::max(device_.info.compute_lanes, 1);
            for (std::size_t i = 0; i < count; i++)
                lanes_.push_back(
                    std::make_unique<DeviceLane>(device_, workers, inbox_, i >= transfer_lanes));
        } catch (...) {
            lanes_.clear();
            return opened->set_exception(std::current_exception());
        }
        opened->set_value();
        serve();
    });
    opened->get_future().get();
}

Executor &DeviceThread::compute_lane(Request &request, std::span<Node *const> predecessors) {
    streak_ = request.brief_launch() ? std::min(streak_ + 1, long_streak) : 0;
    if (streak_ < long_streak || !latest_->newest.pending())
        latest_ = &least_delayed_lane(predecessors);
    latest_->newest = request.ticket();
    return *latest_;
}

// The lane in which a predecessor is last, where order costs nothing. Otherwise an idle lane, so
// that independent kernels run at once.
DeviceLane &DeviceThread::least_delayed_lane(std::span<Node *const> predecessors) {
    const auto lanes = std::span(lanes_).subspan(transfer_lanes);
    auto lane = std::ranges::find_if(lanes, [&](const auto &candidate) {
        return std::ranges::any_of(
            predecessors, [&](Node *before) { return before->ticket() == candidate->newest; });
    });
    if (lane == lanes.end())
        lane = std::ranges::find_if(lanes, [](const auto &one) { return !one->newest.pending(); });
    return lane == lanes.end() ? *lanes[turn_++ % lanes.size()] : **lane;
}

void DeviceThread::serve() {
    prctl(PR_SET_TIMERSLACK, 1000); // the default would add 50 µs to every sleep
    // A device that computes on the host's cores needs the one that spinning would take.
    const Duration spin = device_.info.shares_host_memory ? spin_time / 4 : spin_time;
    for (auto progressed = Clock::now();;) {
        if (advance()) {
            progressed = Clock::now();
        } else if (std::ranges::none_of(lanes_, &DeviceLane::busy)) {
            inbox_.wait(spin);
        } else if (const Duration waited = Clock::now() - progressed; waited < spin) {
            std::this_thread::yield();
        } else {
            // The delay that sleeping adds stays a small share of the command's time.
            inbox_.wait(0ns, std::clamp<Duration>(waited / 32, 20us, 1ms));
        }
    }
}

bool DeviceThread::advance() {
    bool any = false;
    for (const auto start = Clock::now(); !any || Clock::now() - start < enqueue_time; any = true) {
        inbox_.take([](Node &node) { static_cast<DeviceLane &>(node.executor()).receive(node); });
        bool enqueued = false;
        for (const auto &lane : lanes_)
            enqueued |= lane->enqueue();
        if (!enqueued)
            break;
    }
    for (const auto &lane : lanes_)
        lane->flush();
    for (const auto &lane : lanes_)
        while (lane->retire())
            any = true;
    return any;
}

} // namespace ctrl
