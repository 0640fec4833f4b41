// The thread that drives one accelerator: it enqueues on the lanes and polls their fences. Under
// the sync policy, the caller that waits anyway stands in for it.
#pragma once

#include "devices/device_lane.hpp"
#include "scheduling/arbiter.hpp"

#include <map>
#include <mutex>

namespace ctrl {

// It lives until the process ends.
class DeviceThread {
  public:
    // Throws if the lanes cannot be made.
    DeviceThread(Device &device, WorkerPool &workers);

    // These need the issue lock.
    Executor &upload_lane() { return *lanes_[0]; }
    Executor &download_lane() { return *lanes_[1]; }
    Executor &compute_lane(Request &request, std::span<Node *const> predecessors);

    // Puts a launch after the last that shares state with it.
    void order_by_state(Request &request, Predecessors &found);

    // Whether an endless launch would have a lane, now or once it has stopped its own last run.
    [[nodiscard]] bool has_room_for(const backend::Kernel &endless) const;

    // Whether a caller may keep ready requests of this executor for `drive`.
    [[nodiscard]] bool lets_callers_drive(const Executor &executor) const;

    // Takes one call's ready requests, and drives the device on the calling thread until `done` is
    // raised, or until it has nothing to do for them but poll. `last` is the call's last serial.
    void drive(NodeList &ready, std::uint64_t last, const Signal &done);

    std::atomic<bool> first_come{false}; // Ctrl_SetSchedule

  private:
    static constexpr std::size_t transfer_lanes = 2;

    DeviceLane &least_delayed_lane(std::span<Node *const> predecessors, const void *configuration);
    [[nodiscard]] DeviceLane *endless_lane(const backend::Kernel &kernel) const;
    void open_lanes(WorkerPool &workers);
    [[noreturn]] void serve(WorkerPool &workers);
    void receive(Node &node) const;
    [[nodiscard]] bool busy() const;
    [[nodiscard]] DeviceLane *sole_busy_lane() const;
    bool advance();
    bool advance_lanes();

    Device &device_;
    Inbox inbox_;
    // Upload, download, those that compute, the urgent one if any, and the endless ones, which keep
    // no order, so that all who wait are seen.
    std::vector<std::unique_ptr<DeviceLane>> lanes_;
    std::size_t first_urgent_ = 0, first_endless_ = 0;

    alignas(cache_line) std::mutex driving_; // guards the lanes' state, and these
    Slicer slicer_;
    std::vector<Arbiter> arbiters_;
    bool watched_ = false; // a caller sleeps until the one busy lane has progressed
    std::uint32_t loads_track_ = 0;

    // The issue lock guards these.
    alignas(cache_line) DeviceLane *latest_ = nullptr;
    int streak_ = 0; // of brief launches
    std::size_t turn_ = 0;
    std::map<std::string, Ticket> last_users_; // of each of the kernels' states
};

} // namespace ctrl
