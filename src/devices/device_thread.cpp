#include "devices/device_thread.hpp"

#include "devices/device.hpp"
#include "host/worker_pool.hpp"
#include "support/thread.hpp"
#include "trace/hooks.hpp"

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

DeviceThread::DeviceThread(Device &device, WorkerPool &workers)
    : device_(device), slicer_(device.info) {
    // The error is handed over whole, since ThreadSanitizer cannot see two threads share one.
    const auto opened = std::make_shared<std::promise<std::exception_ptr>>();
    start_thread("ctrl-device", [this, opened, &workers] {
        std::exception_ptr error;
        try {
            open_lanes(workers);
        } catch (...) {
            lanes_.clear();
            error = std::current_exception();
        }
        if (error)
            return opened->set_value(std::move(error));
        opened->set_value(nullptr);
        serve(workers);
    });
    if (const std::exception_ptr error = opened->get_future().get())
        std::rethrow_exception(error);
}

void DeviceThread::open_lanes(WorkerPool &workers) {
    backend::Device &driver = device_.driver();
    const DeviceLane::Shared shared{device_, workers, inbox_, slicer_};
    const auto add = [&](std::unique_ptr<backend::Lane> lane, const trace::LaneName &name,
                         bool computes) {
        lanes_.push_back(std::make_unique<DeviceLane>(shared, std::move(lane), name, computes));
    };
    add(driver.open_lane(), {"upload", 0}, false);
    add(driver.open_lane(), {"download", 2}, false);
    int number = 0;
    while (number < std::max(device_.info.compute_lanes, 1))
        add(driver.open_lane(), {fmt::format("compute {}", number++), 1}, true);
    first_urgent_ = lanes_.size();
    if (std::unique_ptr<backend::Lane> urgent = driver.open_urgent_lane())
        add(std::move(urgent), {"urgent", 1}, true);
    first_endless_ = lanes_.size();
    for (int i = 0; i < device_.info.endless_lanes; i++)
        add(driver.open_lane(), {fmt::format("compute {}", number++), 1}, false);

    // The lanes that compute compete for the device. Each of the others stands alone.
    for (std::size_t first = 0, count = 0; first < lanes_.size(); first += count) {
        count = first == transfer_lanes ? first_endless_ - first : 1;
        arbiters_.emplace_back(std::span(lanes_).subspan(first, count));
    }
}

Executor &DeviceThread::compute_lane(Request &request, std::span<Node *const> predecessors) {
    if (request.endless()) {
        DeviceLane &lane = *endless_lane(*request.kernel());
        lane.newest = request.ticket();
        return lane;
    }
    if (request.priority() > 0 && first_urgent_ < first_endless_)
        return *lanes_[first_urgent_];
    if (first_come)
        return *lanes_[transfer_lanes];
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
    const auto lanes = std::span(lanes_).first(first_urgent_).subspan(transfer_lanes);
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
    sleep_precisely();
    // A device that computes on the host's cores needs the one that spinning would take.
    const Duration spin = device_.info.shares_host_memory ? spin_time / 4 : spin_time;
    if (!device_.info.shares_host_memory && !device_.info.emulator)
        workers.linger();
    bool borrowing = false;
    const auto borrow_core = [&](bool wanted) {
        if (std::exchange(borrowing, wanted) != wanted)
            wanted ? workers.lend_core() : workers.return_core();
    };
    Duration longest{}; // of the recent waits for the device
    for (auto progressed = Clock::now();;) {
        std::unique_lock lock(driving_);
        watched_ &= inbox_.empty();
        const bool advanced = !watched_ && advance();
        const bool idle = !advanced && (watched_ || !busy());
        const Clock::time_point now = Clock::now();
        const Duration waited = now - progressed;
        // Polling would slow such a device's kernels, and what comes meanwhile cannot start sooner.
        DeviceLane *lane = !advanced && !idle && device_.info.shares_host_memory &&
                                   waited > shortest_sleep && !Priorities::in_use()
                               ? sole_busy_lane()
                               : nullptr;
        const std::function<void()> sleep = lane ? lane->sleeper() : nullptr;
        lock.unlock();

        if (advanced) {
            longest = std::max(waited, longest - longest / 8);
            progressed = now;
            borrow_core(longest < long_wait);
        } else if (sleep) {
            sleep();
        } else if (waited < (borrowing ? spin : shortest_sleep)) {
            std::this_thread::yield();
        } else if (idle) {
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

bool DeviceThread::lets_callers_drive(const Executor &executor) const {
    return device_.info.any_thread_drives &&
           std::ranges::any_of(std::span(lanes_).first(first_endless_),
                               [&](const auto &lane) { return lane.get() == &executor; });
}

// The caller sleeps in the driver without the lock, so that others' requests go on.
void DeviceThread::drive(NodeList &ready, std::uint64_t last, const Signal &done) {
    const std::uint64_t first = ready.front().serial();
    std::unique_lock lock(driving_);
    watched_ = false;
    inbox_.attend();
    while (!ready.empty())
        receive(ready.pop());
    for (auto progressed = Clock::now(); !done.is_raised();) {
        if (advance()) {
            progressed = Clock::now();
            continue;
        }
        DeviceLane *lane = sole_busy_lane();
        const std::function<void()> sleep = lane ? lane->sleeper() : nullptr;
        if (sleep && lane->first_fenced().serial() - first <= last - first) {
            watched_ = true;
            inbox_.leave();
            lock.unlock();
            sleep();
            lock.lock();
            watched_ = false;
            inbox_.attend();
        } else if (!busy() || Clock::now() - progressed > shortest_sleep) {
            break;
        }
    }
    inbox_.leave();
    if (busy())
        inbox_.wake();
}

// First come, launches are not told apart by their configurations.
void DeviceThread::receive(Node &node) const {
    const backend::Kernel *kernel = static_cast<Request &>(node).kernel();
    static_cast<DeviceLane &>(node.executor())
        .receive(node, kernel && !first_come ? kernel->configuration : nullptr);
}

bool DeviceThread::busy() const {
    return std::ranges::any_of(lanes_, &DeviceLane::busy);
}

DeviceLane *DeviceThread::sole_busy_lane() const {
    return std::ranges::count_if(lanes_, &DeviceLane::busy) == 1
               ? std::ranges::find_if(lanes_, &DeviceLane::busy)->get()
               : nullptr;
}

bool DeviceThread::advance() {
    if (!trace::on())
        return advance_lanes();
    const std::uint64_t before = device_.driver().reloads();
    const Clock::time_point start = Clock::now();
    const bool any = advance_lanes();
    if (const std::uint64_t loads = device_.driver().reloads() - before)
        trace::loaded(device_.name, loads_track_, loads, Clock::now() - start);
    return any;
}

bool DeviceThread::advance_lanes() {
    bool any = false;
    for (const auto start = Clock::now(); !any || Clock::now() - start < enqueue_time; any = true) {
        inbox_.take([&](Node &node) { receive(node); });
        bool enqueued = false;
        for (Arbiter &arbiter : arbiters_)
            enqueued |= arbiter.enqueue();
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
