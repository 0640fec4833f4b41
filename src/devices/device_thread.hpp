// The thread that drives one accelerator: it alone enqueues on the lanes and polls their fences.
#pragma once

#include "devices/device_lane.hpp"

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

  private:
    static constexpr std::size_t transfer_lanes = 2;

    DeviceLane &least_delayed_lane(std::span<Node *const> predecessors);
    [[noreturn]] void serve();
    bool advance();

    Device &device_;
    Inbox inbox_;
    std::vector<std::unique_ptr<DeviceLane>> lanes_;

    // The issue lock guards these.
    DeviceLane *latest_ = nullptr;
    int streak_ = 0; // of brief launches
    std::size_t turn_ = 0;
};

} // namespace ctrl
