// What the pieces of one launch touch, and how it may be cut. Pure.
#pragma once

#include "pieces/reach.hpp"
#include "support/parameters.hpp"
#include "support/views.hpp"

#include <ctrl/access.h>

#include <vector>

namespace ctrl {

// A Ctrl_Launch. What it points to lasts until the call returns.
struct LaunchCall {
    const CtrlPrototype &prototype;
    const Ctrl_Thread &threads;
    const std::byte *arguments;
    const CtrlPlacement *placements = nullptr;

    [[nodiscard]] Block space() const { return {{0, 0, 0}, threads.count}; }
    [[nodiscard]] const CtrlTile &tile(const CtrlParameter &parameter) const {
        return tile_of(parameter, arguments);
    }
};

// How one implementation runs a block.
struct Cutting {
    static constexpr std::int64_t never = INT64_MAX;

    Axes step{never, never, never}; // blocks begin at multiples of this
    // It is handed views, and a space that begins at 0. With a halo both are wider than the block,
    // and what it writes in that rim is of no use.
    bool by_views = false;

    [[nodiscard]] bool allows(const Block &block, const Ctrl_Thread &threads) const;
};

// A tile that holds a box of the indices that the kernel uses.
struct Holder {
    CtrlTile tile;
    Extents first{}; // the kernel's indices of its first element

    [[nodiscard]] Box box() const;
    [[nodiscard]] bool same_as(const Holder &other) const {
        return first == other.first && same_view(tile, other.tile);
    }
    // A view of a box that it holds.
    [[nodiscard]] CtrlTile select(const Box &box, std::size_t element_size) const;
    // A handle for the kernel's own indices into a tile of these extents.
    [[nodiscard]] CtrlTile as_whole(const Extents &extents, std::size_t element_size) const;
};

class Footprint {
  public:
    // A parameter whose role is IN, OUT or IO.
    struct Tile {
        const CtrlParameter &parameter;
        Holder given;
        Extents extents; // as the kernel sees them
        Reach reach;
        std::size_t first_alike; // the first tile with which it must share a window; often itself

        [[nodiscard]] bool written() const { return parameter.role != CTRL_ROLE_IN; }
    };

    explicit Footprint(const LaunchCall &call);

    [[nodiscard]] std::span<const Tile> tiles() const { return tiles_; }
    [[nodiscard]] std::span<const CtrlParameter *const> reductions() const { return reductions_; }

    // Whether blocks that differ in this dimension write different elements.
    [[nodiscard]] bool separable(int dim, const Cutting &cutting) const;

    // The threads that run for the sake of a block.
    [[nodiscard]] Block widened(const Block &block, const Cutting &cutting) const;

    // What of a tile, or of any that is alike, must be at hand for a block.
    [[nodiscard]] Box touched(std::size_t tile, const Block &block, const Cutting &cutting) const;

    // The most that any block of this size touches of it.
    [[nodiscard]] Extents largest(std::size_t tile, const Axes &size, const Cutting &cutting) const;

    // The view that is handed over for threads that have been widened.
    [[nodiscard]] Box view_for(const Tile &tile, const Block &threads) const;

    // Throws unless the tiles hold what the block needs.
    void check_held(const Block &block, const Cutting &cutting) const;

  private:
    Ctrl_Thread threads_;
    bool declared_;
    std::vector<Tile> tiles_;
    std::vector<const CtrlParameter *> reductions_;
    Axes halo_{}; // the widest of any tile
};

} // namespace ctrl
