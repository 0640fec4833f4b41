// Pinned memory through which one lane passes data whose host memory is not pinned.
#pragma once

#include <ctrl/backend.hpp>

namespace ctrl {

// Space is given back in the order in which it was taken. Only the lane's thread uses it.
class StagingRing {
  public:
    // Large enough to reach the link's speed, and small enough that the host's copy overlaps it.
    static constexpr std::size_t largest_piece = std::size_t{2} << 20;
    static constexpr std::size_t capacity = 4 * largest_piece;

    struct Piece {
        std::byte *address = nullptr;
        std::size_t cost = 0; // with any space that was skipped to reach it
    };

    explicit StagingRing(std::unique_ptr<backend::Buffer> memory) : memory_(std::move(memory)) {}

    // False if the device needs no staging.
    [[nodiscard]] bool needed() const { return memory_ != nullptr; }

    // Whether the largest piece would fit, wherever the ring stands.
    [[nodiscard]] bool has_room() const { return used_ + 2 * largest_piece <= capacity; }

    Piece take(std::size_t bytes) {
        bytes = (bytes + alignment - 1) / alignment * alignment;
        const std::size_t skipped = next_ + bytes > capacity ? capacity - next_ : 0;
        const std::size_t start = (next_ + skipped) % capacity;
        next_ = (start + bytes) % capacity;
        used_ += skipped + bytes;
        return {memory_->address() + start, skipped + bytes};
    }

    void give_back(const Piece &piece) { used_ -= piece.cost; }

  private:
    static constexpr std::size_t alignment = 4096; // what the most demanding DMA engines ask

    std::unique_ptr<backend::Buffer> memory_;
    std::size_t next_ = 0, used_ = 0;
};

} // namespace ctrl
