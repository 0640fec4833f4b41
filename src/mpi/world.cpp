#include "mpi/world.hpp"

#include "support/parameters.hpp"

#include <set>

namespace ctrl::mpi {
namespace {

using extension::TileCall;

// Past either, all plans are dropped before another is made.
constexpr std::size_t most_plans = 256, most_foreign_bytes = std::size_t{256} << 20;

constexpr std::uint32_t stand_in_numbers = std::uint32_t{1} << 29;

void check_same_shape(const CtrlView &to, const CtrlView &from) {
    if (!same_shape(to, from))
        raise(CTRL_ERROR_INVALID, "the target is {} and the source is {}: they must have one shape",
              to_string(to), to_string(from));
}

void check_halo(std::int64_t width) {
    if (width < 0)
        raise(CTRL_ERROR_INVALID, "the halo's width is {}: give one from 0 up", width);
}

CtrlView shape_of(const View &view) {
    CtrlView shape = view.tile->whole;
    std::ranges::copy(view.extents, shape.card);
    return shape;
}

} // namespace

bool World::owns(const CtrlTile &tile) const {
    const auto stand_in = extension::as_stand_in(tile);
    return stand_in && tiles_.contains(stand_in->number);
}

std::optional<View> World::view_of(const CtrlTile &tile) {
    const auto stand_in = extension::as_stand_in(tile);
    if (!stand_in)
        return {};
    const auto found = tiles_.find(stand_in->number);
    if (found == tiles_.end())
        raise(CTRL_ERROR_INVALID, "the {} tile has been freed, or is another communicator's",
              to_string(tile.view));
    return View(found->second, tile.view, stand_in->offset);
}

std::optional<View> World::resolve(const CtrlTile &tile) {
    const std::optional<View> view = view_of(tile);
    if (view) {
        view->add_facts(facts_);
    } else {
        facts_.push_back(-tile.view.rank);
        facts_.insert(facts_.end(), std::begin(tile.view.card), std::end(tile.view.card));
    }
    return view;
}

View World::distributed(const CtrlTile &tile, const char *which) {
    const std::optional<View> view = resolve(tile);
    if (!view)
        raise(CTRL_ERROR_INVALID, "{} is not distributed: make it with Ctrl_Distribute", which);
    return *view;
}

// False if no argument is distributed.
bool World::resolve(const CtrlPrototype &prototype, const void *arguments) {
    views_.clear();
    for (const CtrlParameter &parameter : parameters_of(prototype)) {
        views_.push_back(about("argument", parameter.name, [&] {
            return parameter.role == CTRL_ROLE_INVAL ? std::nullopt
                                                     : resolve(tile_of(parameter, arguments));
        }));
    }
    return std::ranges::any_of(views_, &std::optional<View>::has_value);
}

void World::record(const Caller &caller, const char *call, std::string_view subject) {
    communicator.agreement.record(caller.site, call, subject, facts_);
    key_.swap(facts_);
    facts_.clear();
}

// For the call that has just been recorded, whose views are in `views_`.
template <class Make>
World::Plan &World::plan_for(const void *kind, Make &&make) {
    key_.push_back(reinterpret_cast<std::intptr_t>(kind));
    if (const auto known = plans_.find(key_); known != plans_.end())
        return known->second;

    // The supplies that the new plan shares with others are not made again.
    Plan plan = make();
    std::set<const Supply *> counted;
    for (const auto &supply : plan.supplies)
        counted.insert(supply.get());
    std::size_t bytes = 0;
    for (const auto &[key, other] : plans_)
        for (const auto &supply : other.supplies)
            if (counted.insert(supply.get()).second)
                bytes += supply->foreign_bytes(communicator.info.ranks);
    if (plans_.size() >= most_plans || bytes > most_foreign_bytes)
        plans_.clear();

    for (const std::optional<View> &view : views_)
        if (view)
            plan.tiles.push_back(view->tile);
    communicator.info.plans++;
    return plans_[key_] = std::move(plan);
}

CtrlTile World::distribute(const Caller &caller, const CtrlType &type, const HitShape &shape,
                           const CtrlLayout &layout) {
    std::uint32_t number = 0;
    do
        number = numbers_++ % stand_in_numbers + 1;
    while (tiles_.contains(number));
    const CtrlTile tile = extension::stand_in(type, shape, number);
    Distribution distribution = Distribution::of(layout, tile.view, communicator.info.ranks);

    facts_.push_back(static_cast<std::int64_t>(type.size));
    for (int d = 0; d < dimensions; d++) {
        facts_.push_back(distribution.places[d]);
        for (const Distribution::Slice &slice : distribution.slices[d])
            facts_.insert(facts_.end(), {slice.end, slice.place});
    }
    record(caller, "the making",
           fmt::format("a {} tile of {}-byte elements", to_string(tile.view), type.size));
    communicator.meet(caller);
    tiles_.try_emplace(number, caller, type, tile.view, ++serials_, std::move(distribution));
    return tile;
}

bool World::free(CtrlSite site, const CtrlTile &tile) {
    if (!owns(tile))
        return false;
    const DistributedTile *doomed = distributed(tile, "the tile").tile;
    record({site, nullptr, communicator, false}, "Ctrl_Free");
    std::erase_if(plans_, [&](const auto &plan) {
        return std::ranges::count(plan.second.tiles, doomed) > 0;
    });
    tiles_.erase(extension::as_stand_in(tile).value_or(extension::StandIn{}).number);
    return true;
}

// With no distributed tile, every rank runs all of it on its own copies. The core also reports a
// thread space that is wrong.
void World::launch(const Caller &caller, const CtrlPrototype &prototype, const Ctrl_Thread &threads,
                   const void *arguments) {
    const auto [x, y, z] = threads.count;
    if (!resolve(prototype, arguments) || threads.rank < 1 || threads.rank > 3 ||
        std::min({x, y, z}) < 0) {
        facts_.clear();
        ctrl_launch(caller.site, caller.ctrl, &prototype, &threads, arguments);
        return;
    }
    facts_.insert(facts_.end(), {threads.rank, x, y, z});
    record(caller, "Ctrl_Launch", prototype.name);
    plan_for(&prototype, [&] {
        auto launch = std::make_unique<LaunchPlan>(caller, prototype, threads, arguments, views_);
        auto supplies = launch->supplies();
        return Plan{std::move(launch), std::move(supplies), {}};
    }).launch->run(caller, arguments);
}

// It runs once, on rank 0, which is given each distributed tile whole.
void World::host_task(const Caller &caller, int lane, const CtrlPrototype &prototype,
                      const void *arguments) {
    resolve(prototype, arguments);
    record(caller, "Ctrl_HostTask", prototype.name);
    const bool runs_here = communicator.info.rank == 0;
    Caller on_host = caller;
    on_host.on_device = false;
    Arguments given;
    given.assign(prototype, arguments);

    // Views of one tile that overlap must do so in the task too, so they share the whole tile.
    std::map<const DistributedTile *, std::unique_ptr<LocalTile>> shared;
    std::vector<std::unique_ptr<LocalTile>> windows;
    for (int i = 0; i < prototype.parameter_count; i++) {
        const std::optional<View> &view = views_[i];
        if (!view)
            continue;
        const CtrlType &type = view->tile->type;
        CtrlTile tile{};
        if (runs_here && std::ranges::count_if(views_, [&](const auto &other) {
                             return other && other->overlaps(*view);
                         }) > 1) {
            const Region whole{{}, extents_of(view->tile->whole)};
            auto &local = shared[view->tile];
            if (!local)
                local = std::make_unique<LocalTile>(caller, type, whole.shape(view->rank()));
            tile = view->select(caller.site, *local, {}, view->whole());
        } else if (runs_here) {
            tile = windows
                       .emplace_back(std::make_unique<LocalTile>(caller, type,
                                                                 view->whole().shape(view->rank())))
                       ->tile;
        }
        given.set(prototype.parameters[i], tile);
        if (!view->tile->unchanged_since(0))
            move_whole(on_host, *view, tile, 0, false);
    }
    if (runs_here)
        ctrl_host_task(caller.site, caller.ctrl, lane, &prototype, given.data());
    for (int i = 0; i < prototype.parameter_count; i++) {
        const CtrlParameter &parameter = prototype.parameters[i];
        if (parameter.role == CTRL_ROLE_INVAL || parameter.role == CTRL_ROLE_IN)
            continue;
        const CtrlTile &tile = tile_of(parameter, given.data());
        if (const std::optional<View> &view = views_[i])
            move_whole(on_host, *view, tile, 0, true);
        else
            communicator.broadcast(on_host, tile, parameter.type.size, 0);
    }
    // Freeing the windows may wait for earlier messages.
    communicator.postman.settle();
}

bool World::on_tiles(const Caller &caller, TileCall call, std::span<const CtrlTile> tiles) {
    if (call == TileCall::copy) {
        copy(caller, tiles[0], tiles[1]);
        return true;
    }
    std::vector<CtrlTile> local;
    for (const CtrlTile &tile : tiles) {
        const std::optional<View> view = view_of(tile);
        if (!view) {
            local.push_back(tile);
            continue;
        }
        for (const Region &part : view->parts(communicator.info.rank))
            local.push_back(view->select(caller.site, view->block_at(part), part));
        if (call == TileCall::discard) {
            view->add_facts(facts_);
            record(caller, "Ctrl_Discard");
            view->tile->version++;
        }
    }
    const int count = static_cast<int>(local.size());
    if (call == TileCall::test)
        return ctrl_test_tiles(caller.site, caller.ctrl, local.data(), count);
    const auto function = call == TileCall::move_to     ? ctrl_move_to
                          : call == TileCall::move_from ? ctrl_move_from
                          : call == TileCall::wait      ? ctrl_wait_tiles
                          : call == TileCall::read      ? ctrl_read_tiles
                                                        : ctrl_discard;
    function(caller.site, caller.ctrl, local.data(), count);
    return true;
}

void World::copy(const Caller &caller, const CtrlTile &to, const CtrlTile &from) {
    const std::optional<View> target = view_of(to), source = view_of(from);
    if (!target && !source) {
        ctrl_host_copy(caller.site, caller.ctrl, std::array{to, from}.data(), 2);
        return;
    }
    if (!target)
        return gather(caller, to, from, CTRL_ALL_RANKS);
    if (!source)
        return scatter(caller, to, from, CTRL_ALL_RANKS);
    check_same_shape(to.view, from.view);
    if (target->overlaps(*source))
        raise(CTRL_ERROR_INVALID, "the target overlaps the source: copy through a third tile");
    target->add_facts(facts_);
    source->add_facts(facts_);
    record(caller, "Ctrl_Redistribute");
    std::vector<Holder> holders;
    for (const Region &part : target->parts(communicator.info.rank))
        holders.push_back(
            {nullptr, target->select(caller.site, target->block_at(part), part), part.begin});
    Route(*source, target->distribution().blocks(), communicator.info.rank)
        .fetch(caller, "redistribute", holders);
    target->tile->version++;
}

void World::sync(const Caller &caller, const char *call) {
    record(caller, call);
    ctrl_sync(caller.site, caller.ctrl);
    communicator.meet(caller);
}

void World::check_root(int root, bool all_allowed) const {
    if ((root < 0 || root >= communicator.info.ranks) && !(all_allowed && root == CTRL_ALL_RANKS))
        raise(CTRL_ERROR_INVALID, "the root is {}, and the ranks go from 0 to {}", root,
              communicator.info.ranks - 1);
}

// Between a view and an ordinary tile of its shape.
void World::move_whole(const Caller &caller, const View &view, const CtrlTile &whole, int root,
                       bool to_owners) {
    const CtrlRankInfo &info = communicator.info;
    check_root(root, true);
    if (root == CTRL_ALL_RANKS || root == info.rank) {
        if (extension::as_stand_in(whole))
            raise(CTRL_ERROR_INVALID, "both tiles are distributed: use Ctrl_Redistribute");
        to_owners ? check_same_shape(shape_of(view), whole.view)
                  : check_same_shape(whole.view, shape_of(view));
    }
    Pieces pieces;
    if (root == CTRL_ALL_RANKS && to_owners)
        pieces = view.distribution().blocks();
    else
        for (int rank = 0; rank < info.ranks; rank++)
            if (root == CTRL_ALL_RANKS || root == rank)
                pieces.push_back({rank, view.whole()});
    const std::vector holders(std::ranges::count(pieces, info.rank, &Piece::rank),
                              Holder{nullptr, whole});
    const Route route(view, pieces, info.rank);
    to_owners ? route.store(caller, "scatter", holders) : route.fetch(caller, "gather", holders);
}

void World::gather(const Caller &caller, const CtrlTile &to, const CtrlTile &from, int root) {
    const View view = distributed(from, "the source");
    facts_.push_back(root);
    record(caller, "Ctrl_Gather");
    move_whole(caller, view, to, root, false);
}

void World::scatter(const Caller &caller, const CtrlTile &to, const CtrlTile &from, int root) {
    const View view = distributed(to, "the target");
    facts_.push_back(root);
    record(caller, "Ctrl_Scatter");
    move_whole(caller, view, from, root, true);
}

void World::broadcast(const Caller &caller, const CtrlTile &tile, std::size_t element_size,
                      int root) {
    check_root(root, false);
    if (resolve(tile))
        raise(CTRL_ERROR_INVALID, "the tile is distributed: use Ctrl_Gather with CTRL_ALL_RANKS");
    facts_.insert(facts_.end(), {root, static_cast<std::int64_t>(element_size)});
    record(caller, "Ctrl_Broadcast", "a " + to_string(tile.view) + " tile");
    communicator.broadcast(caller, tile, element_size, root);
}

void World::exchange_halos(const Caller &caller, const CtrlTile &tile, std::int64_t width) {
    check_halo(width);
    const View view = distributed(tile, "the tile");
    views_.assign(1, view);
    facts_.push_back(width);
    record(caller, "Ctrl_ExchangeHalos");
    plan_for(nullptr,
             [&] {
                 return Plan{nullptr, {Supply::of_halos(caller, view, width)}, {}};
             })
        .supplies[0]
        ->refresh(caller);
}

int World::expose(const Caller &caller, const CtrlTile &tile) {
    const View view = distributed(tile, "the tile");
    if (!std::exchange(view.tile->exposed, true))
        record(caller, "Ctrl_Parts");
    facts_.clear();
    return static_cast<int>(view.parts(communicator.info.rank).size());
}

std::optional<CtrlTile> World::part(CtrlSite site, const CtrlTile &tile, int index,
                                    std::int64_t halo, HitShape *where) {
    const std::optional<View> view = owns(tile) ? view_of(tile) : std::nullopt;
    if (!view)
        return {};
    check_halo(halo);
    if (!view->tile->exposed)
        raise(CTRL_ERROR_INVALID, "every rank must call Ctrl_Parts on the tile first");
    const std::vector<Region> parts = view->parts(communicator.info.rank);
    if (index < 0 || index >= std::ssize(parts))
        raise(CTRL_ERROR_INVALID, "there is no part {}: this rank holds {}", index, parts.size());
    const Block &block = view->block_at(parts[index]);
    const Region region = parts[index].widened(halo, view->extents);
    if ((block.hull | view->hull_of(region)) != block.hull)
        raise(CTRL_ERROR_INVALID, "the part has no halo of {}: call Ctrl_ExchangeHalos", halo);
    if (where)
        *where = region.shape(view->rank());
    return view->select(site, block, region);
}

} // namespace ctrl::mpi
