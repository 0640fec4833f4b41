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
    Executor &compute_lane(Node &node, std::span<Node *const> predecessors);

  private:
    static constexpr std::size_t transfer_lanes = 2;

    [[noreturn]] void serve();
    bool advance();

    Device &device_;
    Inbox inbox_;
    std::vector<std::unique_ptr<DeviceLane>> lanes_;
    std::size_t turn_ = 0; // the issue lock guards it
};

} // namespace ctrl
