// A distributed tile as one rank holds it, and views of it.
#pragma once

#include "mpi/communicator.hpp"
#include "mpi/distribution.hpp"

namespace ctrl::mpi {

// An ordinary tile that this library owns, and counts as held.
class LocalTile {
  public:
    LocalTile(const Caller &caller, const CtrlType &type, const HitShape &shape);
    LocalTile(const LocalTile &) = delete;
    LocalTile &operator=(const LocalTile &) = delete;
    ~LocalTile();

    const CtrlTile tile;

  private:
    CtrlRankInfo &info_;
    std::size_t bytes_;
};

// One of this rank's blocks. Its tile holds the hull: the block and the room for its halo.
struct Block {
    Region owned, hull;
    std::unique_ptr<LocalTile> local;
};

class Supply;

// Its World's lock guards it.
class DistributedTile {
  public:
    DistributedTile(const Caller &caller, const CtrlType &type, const CtrlView &whole,
                    std::uint32_t serial, Distribution distribution);

    // Makes room for a halo. Whatever the block holds, halo included, stays as it is.
    void widen(const Caller &caller, Block &block, const Region &hull) const;

    // Whether a copy that was made at that version is still right.
    [[nodiscard]] bool unchanged_since(std::optional<std::uint64_t> then) const {
        return !exposed && then == version;
    }

    const CtrlType type;
    const CtrlView whole;
    const std::uint32_t serial; // among its World's tiles
    const Distribution distribution;
    std::map<Point, Block> blocks; // by their first index

    // These change alike on every rank, so senders and receivers agree on what is stale.
    std::uint64_t version = 0; // counts the calls that have written it
    bool exposed = false;      // the program may write its parts without a call
    std::vector<std::weak_ptr<Supply>> supplies;
};

// What a stand-in names. Regions are in the view's own indices.
class View {
  public:
    View(DistributedTile &of, const CtrlView &view, std::size_t byte_offset);

    [[nodiscard]] Region whole() const { return {{}, extents}; }
    [[nodiscard]] int rank() const { return tile->whole.rank; }
    [[nodiscard]] Distribution distribution() const;

    // The least region of the tile that holds one of the view, which is not empty.
    [[nodiscard]] Region hull_of(const Region &region) const;
    // The block of this rank that holds a region's first index.
    [[nodiscard]] Block &block_at(const Region &region) const;
    // A region that the block's hull holds, as an ordinary tile.
    [[nodiscard]] CtrlTile select(CtrlSite site, const Block &block, const Region &region) const {
        return select(site, *block.local, block.hull.begin, region);
    }
    // The same from a copy of the tile's elements from `origin` on.
    [[nodiscard]] CtrlTile select(CtrlSite site, const LocalTile &copy, const Point &origin,
                                  const Region &region) const;

    // What this rank holds.
    [[nodiscard]] std::vector<Region> parts(int own_rank) const;

    [[nodiscard]] bool overlaps(const View &other) const;

    // Adds what tells it from any other view.
    void add_facts(std::vector<std::int64_t> &facts) const;
    bool operator==(const View &) const = default;

    DistributedTile *tile;
    Point extents;

  private:
    Point first_{}, step_{1, 1, 1, 1};
};

} // namespace ctrl::mpi
