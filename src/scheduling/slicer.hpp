// Cuts an accelerator's long launches into slices of a millisecond or two, between which urgent
// work can overtake. The slices stay one request.
#pragma once

#include "queue/request.hpp"
#include "scheduling/cost_model.hpp"

#include <unordered_map>

namespace ctrl {

// Only the thread that drives the device uses it.
class Slicer {
  public:
    // What one step of a launch runs.
    struct Slice {
        std::optional<backend::Block> block{}; // nothing for the whole request
        bool first = true, last = true;

        CostModel *costs = nullptr; // null if its time is of no interest
        CostModel::Case which = 0;
        std::int64_t threads = 0;

        void took(Duration time) const {
            if (costs)
                costs->record(which,
                              static_cast<float>(time.count()) / static_cast<float>(threads));
        }
    };

    explicit Slicer(const backend::DeviceInfo &device);

    Slice next(const Request &request);

    // For a launch that has failed before its last slice.
    void abandon(const Request &request) { cursors_.erase(&request); }

  private:
    // Fewer would leave part of the device idle.
    const std::int64_t least_threads_;
    std::unordered_map<const Routine *, CostModel> costs_;
    std::unordered_map<const Request *, CtrlIndex> cursors_; // of launches that have begun
};

} // namespace ctrl
