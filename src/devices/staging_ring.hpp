// Pinned memory through which one lane passes data whose host memory is not pinned.
#pragma once

#include "support/divide_up.hpp"

#include <ctrl/backend.hpp>

namespace ctrl {

// Space is given back in the order in which it was taken. Only the lane's thread uses it.
class StagingRing {
  public:
    // Large enough to reach the link's speed, and small enough that the host's copy overlaps it.
    static constexpr std::size_t large_piece = std::size_t{2} << 20;
    // Pinning a ring of large pieces takes milliseconds, which small copies should not pay.
    static constexpr std::size_t small_piece = std::size_t{128} << 10;

    struct Piece {
        StagingRing *ring = nullptr;
        std::byte *address = nullptr;
        std::size_t cost = 0; // with any space that was skipped to reach it

        void give_back() const {
            if (ring)
                ring->used_ -= cost;
        }
    };

    StagingRing(backend::Device &device, std::size_t piece)
        : largest_piece(piece), capacity_(4 * piece), memory_(device.allocate_staging(capacity_)) {}

    const std::size_t largest_piece;

    // False if the device needs no staging.
    [[nodiscard]] bool needed() const { return memory_ != nullptr; }

    // Whether the largest piece would fit, wherever the ring stands.
    [[nodiscard]] bool has_room() const { return used_ + 2 * largest_piece <= capacity_; }

    Piece take(std::size_t bytes) {
        bytes = round_up(bytes, alignment);
        const std::size_t skipped = next_ + bytes > capacity_ ? capacity_ - next_ : 0;
        const std::size_t start = (next_ + skipped) % capacity_;
        next_ = (start + bytes) % capacity_;
        used_ += skipped + bytes;
        return {this, memory_->address() + start, skipped + bytes};
    }

  private:
    static constexpr std::size_t alignment = 4096; // what the most demanding DMA engines ask

    const std::size_t capacity_;
    std::unique_ptr<backend::Buffer> memory_;
    std::size_t next_ = 0, used_ = 0;
};

} // namespace ctrl
