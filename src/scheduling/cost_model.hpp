// What a thread of one kernel costs. That may depend on its values and on the sizes of its tiles,
// as when they bound a loop, so it is kept for each pattern of their orders of magnitude.
#pragma once

#include <ctrl/descriptor.h>

#include <array>
#include <atomic>
#include <optional>
#include <vector>

namespace ctrl {

// Any thread may use it. A race or a collision costs only a worse estimate.
class CostModel {
  public:
    using Case = std::uint32_t;

    explicit CostModel(const CtrlPrototype &prototype);

    [[nodiscard]] Case case_of(const std::byte *arguments) const;

    // In nanoseconds; nothing if no launch of this case is remembered.
    [[nodiscard]] std::optional<float> cost(Case which) const {
        const Entry entry = entries_[which % entries_.size()].load(std::memory_order_relaxed);
        return entry.which == which && entry.cost > 0 ? std::optional(entry.cost) : std::nullopt;
    }
    void record(Case which, float cost) {
        entries_[which % entries_.size()].store({which, cost}, std::memory_order_relaxed);
    }

  private:
    struct Number {
        std::size_t offset, size;
        bool real;
    };
    struct alignas(8) Entry {
        Case which;
        float cost;
    };

    std::vector<Number> numbers_;
    std::array<std::atomic<Entry>, 128> entries_{};
};

} // namespace ctrl
