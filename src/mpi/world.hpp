// What each call on a distributed controller does, with the tiles and plans of one communicator.
#pragma once

#include "mpi/launch_plan.hpp"

namespace ctrl::mpi {

// `mutex` guards it, and all that it owns. It lives until the process ends.
class World {
  public:
    // Its stand-ins are numbered by `numbers`, which all Worlds share.
    World(MPI_Comm users, Postman &postman, std::atomic<std::uint32_t> &numbers)
        : communicator(users, postman), numbers_(numbers) {}

    CtrlTile distribute(const Caller &caller, const CtrlType &type, const HitShape &shape,
                        const CtrlLayout &layout);
    // These do nothing unless the tile is one of this World's.
    bool free(CtrlSite site, const CtrlTile &tile);
    std::optional<CtrlTile> part(CtrlSite site, const CtrlTile &tile, int index, std::int64_t halo,
                                 HitShape *where);

    void launch(const Caller &caller, const CtrlPrototype &prototype, const Ctrl_Thread &threads,
                const void *arguments);
    void host_task(const Caller &caller, int lane, const CtrlPrototype &prototype,
                   const void *arguments);
    bool on_tiles(const Caller &caller, extension::TileCall call, std::span<const CtrlTile> tiles);
    void sync(const Caller &caller, const char *call);

    void gather(const Caller &caller, const CtrlTile &to, const CtrlTile &from, int root);
    void scatter(const Caller &caller, const CtrlTile &to, const CtrlTile &from, int root);
    void broadcast(const Caller &caller, const CtrlTile &tile, std::size_t element_size, int root);
    void exchange_halos(const Caller &caller, const CtrlTile &tile, std::int64_t width);
    int expose(const Caller &caller, const CtrlTile &tile);

    std::mutex mutex;
    Communicator communicator;

  private:
    // A launch, or else an explicit halo exchange.
    struct Plan {
        std::unique_ptr<LaunchPlan> launch;
        std::vector<std::shared_ptr<Supply>> supplies;
        std::vector<const DistributedTile *> tiles;
    };

    // Nothing for an ordinary tile. Throws for one that is freed, or another communicator's.
    std::optional<View> view_of(const CtrlTile &tile);
    View distributed(const CtrlTile &tile, const char *which);
    bool owns(const CtrlTile &tile) const;

    // Each adds to `facts_`. The first leaves the arguments' views in `views_`.
    bool resolve(const CtrlPrototype &prototype, const void *arguments);
    std::optional<View> resolve(const CtrlTile &tile);
    // Ends the facts of one call.
    void record(const Caller &caller, const char *call, std::string_view subject = {});

    template <class Make>
    Plan &plan_for(const void *kind, Make &&make);
    void copy(const Caller &caller, const CtrlTile &to, const CtrlTile &from);
    void move_whole(const Caller &caller, const View &view, const CtrlTile &whole, int root,
                    bool to_owners);
    void check_root(int root, bool all_allowed) const;

    std::atomic<std::uint32_t> &numbers_;
    std::uint32_t serials_ = 0;
    std::map<std::uint32_t, DistributedTile> tiles_; // by the number of their stand-ins
    // All ranks make and drop the same plans, since a plan remembers which halos are current.
    std::map<std::vector<std::int64_t>, Plan> plans_;

    // Scratch.
    std::vector<std::int64_t> facts_, key_;
    std::vector<std::optional<View>> views_;
};

} // namespace ctrl::mpi
