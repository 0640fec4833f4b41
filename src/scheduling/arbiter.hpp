// Decides which of the ready requests of some lanes may be enqueued: the most urgent, and among
// those the ones that need no reload. What has been passed over for long gets a turn.
#pragma once

#include "scheduling/ageing.hpp"
#include "scheduling/ready_list.hpp"

#include <memory>
#include <optional>
#include <span>

namespace ctrl {

class DeviceLane;

// Only the thread that drives the device uses it.
class Arbiter {
  public:
    explicit Arbiter(std::span<const std::unique_ptr<DeviceLane>> lanes) : lanes_(lanes) {}

    // At most one step for each lane. False if there was none.
    bool enqueue();

  private:
    [[nodiscard]] bool anything_in_flight() const;
    std::optional<bool> give_turn();
    bool admit(DeviceLane &lane, const ReadyList::Front &front);

    std::span<const std::unique_ptr<DeviceLane>> lanes_;
    const void *loaded_ = nullptr; // the configuration that the last launch needed
    bool reloads_ = false;         // launches have needed more than one
    Ageing ageing_;
    bool reloaded_for_turn_ = false;
};

} // namespace ctrl
