// The thread that drives one accelerator: it alone enqueues on the lanes and polls their fences.
#pragma once

#include "devices/device_lane.hpp"

#include <map>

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

    bool first_come = false; // Ctrl_SetSchedule; the issue lock guards it

  private:
    static constexpr std::size_t transfer_lanes = 2;

    DeviceLane &least_delayed_lane(std::span<Node *const> predecessors, const void *configuration);
    [[nodiscard]] DeviceLane *endless_lane(const backend::Kernel &kernel) const;
    [[noreturn]] void serve(WorkerPool &workers);
    bool advance();

    Device &device_;
    Inbox inbox_;
    std::vector<std::unique_ptr<DeviceLane>> lanes_;
    std::size_t first_endless_ = 0; // those lanes keep no order, so that all who wait are seen

    // The issue lock guards these.
    DeviceLane *latest_ = nullptr;
    int streak_ = 0; // of brief launches
    std::size_t turn_ = 0;
    std::map<std::string, Ticket> last_users_; // of each of the kernels' states
};

} // namespace ctrl
