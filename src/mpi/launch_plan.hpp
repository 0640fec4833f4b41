// How one launch on distributed tiles runs on this rank. It is made once, and run each time the
// same kernel is launched on the same space and tiles.
#pragma once

#include "mpi/route.hpp"
#include "support/parameters.hpp"

namespace ctrl::mpi {

// For each parameter: its view, if it is a distributed tile.
using Views = std::span<const std::optional<View>>;

// A copy of an argument block, in which tiles can be replaced.
class Arguments {
  public:
    void assign(const CtrlPrototype &prototype, const void *block);
    void set(const CtrlParameter &parameter, const CtrlTile &tile);
    [[nodiscard]] const void *data() const { return lines_.data(); }

  private:
    std::vector<Line> lines_;
};

// Its World's lock guards it.
class LaunchPlan {
  public:
    LaunchPlan(const Caller &caller, const CtrlPrototype &prototype, const Ctrl_Thread &threads,
               const void *arguments, Views views);

    void run(const Caller &caller, const void *arguments);

    [[nodiscard]] std::vector<std::shared_ptr<Supply>> supplies() const;

  private:
    // What a block of threads touches of a tile.
    struct Pattern {
        Point extents;
        Point halo{-1, -1, -1, -1}; // -1 where the tile's index does not go with the thread's

        [[nodiscard]] bool follows(int dim) const { return halo[dim] >= 0; }
        [[nodiscard]] Region of(const Region &threads, bool written) const;
        [[nodiscard]] Pieces of(Pieces shares, bool written) const;
    };
    struct Tile {
        const CtrlParameter *parameter;
        std::optional<View> view; // nothing for a replicated tile
        Pattern pattern;
        Point room{}; // what the kernel is given beyond what it reads
        std::shared_ptr<Supply> supply{};
        std::vector<Holder> holders{};     // for each of this rank's shares
        std::optional<Route> write_back{}; // of a distributed tile that is written
        Pieces written{};                  // of a replicated one, by all ranks
    };
    struct Reduction {
        const CtrlParameter *parameter;
        std::optional<View> view;
        std::unique_ptr<LocalTile> partials{}; // a row for each turn, a column for each step
    };
    // One block launch.
    struct Step {
        std::size_t share;
        Region threads;
    };

    [[nodiscard]] Pattern pattern_of(int parameter, const CtrlView &view) const;
    [[nodiscard]] bool has_kind(std::initializer_list<CtrlKind> kinds) const;
    [[nodiscard]] Point room_for(const Pattern &pattern) const;
    [[nodiscard]] Point block_step() const;
    [[nodiscard]] Pieces deal_threads() const;
    [[nodiscard]] Region interior_of(const Region &share) const;
    void add_steps(std::size_t share);

    void launch(const Caller &caller, std::size_t step);
    void publish(const Caller &caller, const Tile &tile, const CtrlTile &given) const;
    void reduce(const Caller &caller, const Reduction &reduction, const CtrlTile &given) const;
    [[nodiscard]] CtrlTile partials(CtrlSite site, const Reduction &reduction, std::int64_t begin,
                                    std::int64_t end) const;

    const CtrlPrototype &prototype_;
    const Ctrl_Thread threads_;
    std::vector<Tile> tiles_;
    std::vector<Reduction> reductions_;
    std::vector<Region> shares_;         // of the thread space, that this rank runs
    std::vector<Step> interiors_, rims_; // only the rims wait for messages
    std::vector<CtrlPlacement> placements_;
    Arguments arguments_;
    std::int64_t turn_ = 0;
};

} // namespace ctrl::mpi
