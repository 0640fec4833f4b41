// Moving regions of a distributed tile between their owners and the ranks that use them.
#pragma once

#include "mpi/distributed_tile.hpp"

namespace ctrl::mpi {

// Where this rank keeps a piece: in and around one of its blocks, or in an ordinary tile.
struct Holder {
    const Block *block = nullptr;
    CtrlTile tile{};
    Point origin{}; // the view's indices of that tile's first element

    [[nodiscard]] CtrlTile select(CtrlSite site, const View &view, const Region &region) const;
};

// This rank's part in the messages between a view's blocks and some pieces. A halo exchange, a
// gather, a scatter and a redistribution differ only in the pieces, which every rank lists alike.
class Route {
  public:
    Route(const View &view, const Pieces &pieces, int own_rank);

    // `holders` has one for each of this rank's pieces.
    void fetch(const Caller &caller, const char *name, std::span<const Holder> holders) const;
    void store(const Caller &caller, const char *name, std::span<const Holder> holders) const;

    // Of all ranks' pieces, those that others own.
    [[nodiscard]] std::int64_t foreign_elements() const { return foreign_; }

  private:
    struct Leg {
        int peer;
        std::optional<std::size_t> piece; // if this rank uses it
        const Block *block;               // if this rank owns it
        Region region;
    };

    void run(const Caller &caller, const char *name, std::span<const Holder> holders,
             bool to_owners) const;

    View view_;
    std::vector<Leg> legs_;
    std::int64_t foreign_ = 0;
};

// Keeps pieces of a view on the ranks that read them, and fetches them when the tile has changed.
class Supply {
  public:
    // The one that the tile has for these pieces, or a new one. Each holder has so much `room`
    // around its piece, whose content does not matter.
    static std::shared_ptr<Supply> of(const Caller &caller, const View &view, const Pieces &pieces,
                                      const Point &room);
    // One that keeps `width` elements around every block, however small the block is.
    static std::shared_ptr<Supply> of_halos(const Caller &caller, const View &view,
                                            std::int64_t width);

    Supply(const Caller &caller, const View &view, const Pieces &pieces, const Point &room);

    void refresh(const Caller &caller);

    struct Seat {
        Holder holder;
        Region own{}; // what the holder's block owns of it
    };
    // For one of this rank's pieces.
    [[nodiscard]] Seat seat(const Region &region) const;

    // On an average rank.
    [[nodiscard]] std::size_t foreign_bytes(int ranks) const {
        return route_.foreign_elements() / ranks * view_.tile->type.size;
    }

  private:
    void add_seat(const Caller &caller, const Region &region, const std::optional<Region> &own);

    View view_;
    Pieces pieces_; // sorted
    Point room_;
    Route route_;
    std::vector<Region> regions_, owned_; // of this rank's pieces
    std::vector<Holder> holders_;
    std::vector<std::unique_ptr<LocalTile>> windows_;
    std::optional<std::uint64_t> version_;
};

} // namespace ctrl::mpi
