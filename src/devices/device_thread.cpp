#include "devices/device_thread.hpp"

#include "devices/device.hpp"
#include "host/worker_pool.hpp"
#include "support/thread.hpp"

#include <sys/prctl.h>

#include <algorithm>
#include <future>

namespace ctrl {
namespace {

using namespace std::chrono_literals;

constexpr Duration spin_time = 200us;
constexpr Duration shortest_sleep = 20us;

// While commands take this long, a core does more good as a worker's than spinning here.
constexpr Duration long_wait = 500us;

// How long commands are enqueued before their batches are sent and the fences are polled.
constexpr Duration enqueue_time = 30us;

// After so many brief launches in a row, running them side by side cannot pay for the fences.
constexpr int long_streak = 8;
} // namespace

DeviceThread::DeviceThread(Device &device, WorkerPool &workers) : device_(device) {
    const auto opened = std::make_shared<std::promise<void>>();
    start_thread("ctrl-device", [this, opened, &workers] {
        try {
            first_endless_ = transfer_lanes + std::max(device_.info.compute_lanes, 1);
            for (std::size_t i = 0; i < first_endless_ + device_.info.endless_lanes; i++)
                lanes_.push_back(std::make_unique<DeviceLane>(
                    device_, workers, inbox_, i, i >= transfer_lanes && i < first_endless_));
        } catch (...) {
            lanes_.clear();
            return opened->set_exception(std::current_exception());
        }
        opened->set_value();
        serve(workers);
    });
    opened->get_future().get();
}

Executor &DeviceThread::compute_lane(Request &request, std::span<Node *const> predecessors) {
    if (request.endless()) {
        DeviceLane &lane = *endless_lane(*request.kernel());
        lane.newest = request.ticket();
        return lane;
    }
    const void *configuration = request.kernel() ? request.kernel()->configuration : nullptr;
    streak_ = request.brief_launch() ? std::min(streak_ + 1, long_streak) : 0;
    if (streak_ < long_streak || !latest_->newest.pending() ||
        latest_->configuration != configuration)
        latest_ = &least_delayed_lane(predecessors, configuration);
    if (configuration || !latest_->newest.pending())
        latest_->configuration = configuration;
    latest_->newest = request.ticket();
    return *latest_;
}

// The lane in which a predecessor is last, where order costs nothing. Otherwise an idle lane, so
// that independent kernels run at once. Otherwise the next in turn whose work needs the same
// configuration.
DeviceLane &DeviceThread::least_delayed_lane(std::span<Node *const> predecessors,
                                             const void *configuration) {
    const auto lanes = std::span(lanes_).first(first_endless_).subspan(transfer_lanes);
    auto lane = std::ranges::find_if(lanes, [&](const auto &candidate) {
        const bool mixes =
            configuration && candidate->configuration && candidate->configuration != configuration;
        return !mixes && std::ranges::any_of(predecessors, [&](Node *before) {
            return before->ticket() == candidate->newest;
        });
    });
    if (lane == lanes.end())
        lane = std::ranges::find_if(lanes, [](const auto &one) { return !one->newest.pending(); });
    if (lane != lanes.end())
        return **lane;
    for (std::size_t tried = 0; tried < lanes.size(); tried++)
        if (DeviceLane &next = *lanes[turn_++ % lanes.size()];
            !configuration || next.configuration == configuration)
            return next;
    return *lanes[turn_++ % lanes.size()];
}

// The lane of the kernel's own last run, which this one will wait for, or else an idle one.
DeviceLane *DeviceThread::endless_lane(const backend::Kernel &kernel) const {
    DeviceLane *idle = nullptr;
    for (const auto &lane : std::span(lanes_).subspan(first_endless_)) {
        if (!lane->newest.pending())
            idle = lane.get();
        else if (static_cast<Request *>(lane->newest.node)->kernel() == &kernel)
            return lane.get();
    }
    return idle;
}

bool DeviceThread::has_room_for(const backend::Kernel &endless) const {
    return endless_lane(endless) != nullptr;
}

void DeviceThread::order_by_state(Request &request, Predecessors &found) {
    for (const std::string &name : request.kernel()->state)
        found.add(std::exchange(last_users_[name], request.ticket()));
}

void DeviceThread::serve(WorkerPool &workers) {
    ignore_process_signals();
    prctl(PR_SET_TIMERSLACK, 1000); // the default would add 50 µs to every sleep
    // A device that computes on the host's cores needs the one that spinning would take.
    const Duration spin = device_.info.shares_host_memory ? spin_time / 4 : spin_time;
    bool borrowing = false;
    const auto borrow_core = [&](bool wanted) {
        if (std::exchange(borrowing, wanted) != wanted)
            wanted ? workers.lend_core() : workers.return_core();
    };
    Duration longest{}; // of the recent waits for the device
    for (auto progressed = Clock::now();;) {
        const bool advanced = advance();
        const Clock::time_point now = Clock::now();
        const Duration waited = now - progressed;
        if (advanced) {
            longest = std::max(waited, longest - longest / 8);
            progressed = now;
            borrow_core(longest < long_wait);
        } else if (waited < (borrowing ? spin : shortest_sleep)) {
            std::this_thread::yield();
        } else if (std::ranges::none_of(lanes_, &DeviceLane::busy)) {
            borrow_core(false);
            inbox_.wait(0ns);
            progressed = Clock::now();
        } else {
            // The delay that sleeping adds stays a small share of the command's time.
            inbox_.wait(
                0ns, std::clamp<Duration>(std::max(waited, longest / 2) / 32, shortest_sleep, 1ms));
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
