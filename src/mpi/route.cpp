#include "mpi/route.hpp"

#include <set>

namespace ctrl::mpi {

CtrlTile Holder::select(CtrlSite site, const View &view, const Region &region) const {
    if (block)
        return view.select(site, *block, region);
    if (region.elements() == 0)
        return tile;
    return ctrl_tile_select(site, &view.tile->type, tile, region.shape(view.rank(), origin));
}

Route::Route(const View &view, const Pieces &pieces, int own_rank) : view_(view) {
    const Distribution distribution = view.distribution();
    std::size_t own_pieces = 0;
    for (const auto &[user, wanted] : pieces) {
        const auto piece = user == own_rank ? std::optional(own_pieces++) : std::nullopt;
        for (const auto &[owner, block] : distribution.blocks_in(wanted)) {
            const Region region = wanted & block;
            foreign_ += owner != user ? region.elements() : 0;
            if (piece || owner == own_rank)
                legs_.push_back({piece ? owner : user, piece,
                                 owner == own_rank ? &view.block_at(region) : nullptr, region});
        }
    }
}

void Route::fetch(const Caller &caller, const char *name, std::span<const Holder> holders) const {
    run(caller, name, holders, false);
}

void Route::store(const Caller &caller, const char *name, std::span<const Holder> holders) const {
    run(caller, name, holders, true);
    view_.tile->version++;
}

void Route::run(const Caller &caller, const char *name, std::span<const Holder> holders,
                bool to_owners) const {
    Messages messages;
    for (const auto &[peer, piece, block, region] : legs_) {
        if (piece && block == holders[*piece].block && block)
            continue;
        const CtrlTile here = piece ? holders[*piece].select(caller.site, view_, region)
                                    : view_.select(caller.site, *block, region);
        if (piece && block) {
            std::array copy{here, view_.select(caller.site, *block, region)};
            if (to_owners)
                std::swap(copy[0], copy[1]);
            ctrl_host_copy(caller.site, caller.ctrl, copy.data(), 2);
        } else if (piece.has_value() == to_owners) {
            messages.send(peer, here);
        } else {
            messages.receive(peer, here);
        }
    }
    caller.communicator.exchange(caller, name, messages, view_.tile->type.size);
}

Supply::Supply(const Caller &caller, const View &view, const Pieces &pieces, const Point &room)
    : view_(view), pieces_(pieces), room_(room),
      route_(view, pieces, caller.communicator.info.rank) {}

// A piece is kept around the block that owns most of it, so that this need not be copied.
std::shared_ptr<Supply> Supply::of(const Caller &caller, const View &view, const Pieces &given,
                                   const Point &room) {
    Pieces pieces = given;
    std::ranges::sort(pieces);
    pieces.erase(std::unique(pieces.begin(), pieces.end()), pieces.end());
    auto &known = view.tile->supplies;
    std::erase_if(known, [](const auto &one) { return one.expired(); });
    for (const auto &one : known)
        if (auto supply = one.lock();
            supply->view_ == view && supply->pieces_ == pieces && supply->room_ == room)
            return supply;

    auto supply = std::make_shared<Supply>(caller, view, pieces, room);
    const int own_rank = caller.communicator.info.rank;
    const Distribution distribution = view.distribution();
    std::set<Point> taken;
    for (const auto &[rank, region] : pieces) {
        if (rank != own_rank)
            continue;
        std::optional<Region> own;
        for (const auto &[owner, block] : distribution.blocks_in(region))
            if (owner == own_rank && 2 * (region & block).elements() > region.elements() &&
                taken.insert(block.begin).second)
                own = region & block;
        supply->add_seat(caller, region, own);
    }
    known.push_back(supply);
    return supply;
}

std::shared_ptr<Supply> Supply::of_halos(const Caller &caller, const View &view,
                                         std::int64_t width) {
    const auto widened = [&](const Region &block) { return block.widened(width, view.extents); };
    Pieces pieces = view.distribution().blocks();
    for (Piece &piece : pieces)
        piece.region = widened(piece.region);
    std::ranges::sort(pieces);
    auto supply = std::make_shared<Supply>(caller, view, pieces, Point{});
    std::vector<Region> parts = view.parts(caller.communicator.info.rank);
    std::ranges::sort(parts, {}, widened);
    for (const Region &part : parts)
        supply->add_seat(caller, widened(part), part);
    view.tile->supplies.push_back(supply);
    return supply;
}

// A piece with no block gets a window: a tile of its own.
void Supply::add_seat(const Caller &caller, const Region &region,
                      const std::optional<Region> &own) {
    regions_.push_back(region);
    owned_.push_back(own.value_or(Region{}));
    const Region held = region.widened_by(room_, view_.extents);
    if (own) {
        Block &block = view_.block_at(*own);
        view_.tile->widen(caller, block, view_.hull_of(held));
        holders_.push_back({&block});
    } else {
        windows_.push_back(
            std::make_unique<LocalTile>(caller, view_.tile->type, held.shape(view_.rank())));
        holders_.push_back({nullptr, windows_.back()->tile, held.begin});
    }
}

void Supply::refresh(const Caller &caller) {
    if (view_.tile->unchanged_since(version_))
        return;
    route_.fetch(caller, "exchange", holders_);
    version_ = view_.tile->version;
}

Supply::Seat Supply::seat(const Region &region) const {
    const auto index = std::ranges::lower_bound(regions_, region) - regions_.begin();
    return {holders_[index], owned_[index]};
}

} // namespace ctrl::mpi
