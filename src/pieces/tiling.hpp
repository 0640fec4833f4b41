// Chooses the pieces in which a block of threads streams through a memory too small for it. Pure.
#pragma once

#include "pieces/footprint.hpp"

namespace ctrl {

// Each tile passes through windows: small tiles on the device, which the pieces use in turn.
class Tiling {
  public:
    // One is being filled, one computed on and one emptied.
    static constexpr int most_windows = 3;

    // `windowed` lists the tiles that need windows, which may take `budget` bytes together. If
    // nothing fits, the result has the smallest pieces that there can be.
    Tiling(const Footprint &footprint, std::span<const std::size_t> windowed, const Block &block,
           const Cutting &cutting, std::size_t budget);

    [[nodiscard]] std::int64_t pieces() const;
    [[nodiscard]] Block piece(std::int64_t index) const;

    [[nodiscard]] Extents window_extents(std::size_t tile) const;
    [[nodiscard]] int window_count(std::size_t tile) const { return count_for(tile, size_); }
    [[nodiscard]] std::size_t bytes() const { return bytes_for(size_); }

  private:
    [[nodiscard]] int count_for(std::size_t tile, const Axes &size) const;
    [[nodiscard]] std::size_t bytes_for(const Axes &size) const;
    [[nodiscard]] std::size_t piece_bytes(const Axes &size) const;
    [[nodiscard]] std::size_t window_bytes(std::size_t tile, const Axes &size) const;
    [[nodiscard]] std::optional<Axes> halved() const;

    const Footprint &footprint_;
    std::vector<std::size_t> windowed_;
    Cutting cutting_;
    Axes begin_, extent_;
    Axes size_; // of a piece
    int windows_ = most_windows;
};

} // namespace ctrl
