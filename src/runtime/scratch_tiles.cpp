#include "runtime/scratch_tiles.hpp"

#include "runtime/tiles.hpp"

namespace ctrl {
namespace {

constexpr std::size_t most_kept = 64;

} // namespace

CtrlTile ScratchTiles::borrow(const Device *user, int rank, const Extents &extents,
                              std::size_t element_size, int spares) {
    Runtime &runtime = call_.runtime;
    std::deque<Runtime::Scratch> &all = runtime.scratch;
    const auto suits = [&](const Runtime::Scratch &one) {
        const Geometry &geometry = storage_of(one.tile).geometry;
        return one.user == user && one.tile.view.rank == rank && geometry.extents() == extents &&
               geometry.element_size() == element_size;
    };
    const auto end = all.end() - static_cast<std::ptrdiff_t>(borrowed_);
    const auto oldest = std::find_if(all.begin(), end, suits);
    bool reuse = oldest != end;
    if (reuse && std::count_if(oldest, end, suits) <= spares) {
        runtime.found.restart(nullptr);
        storage_of(oldest->tile).find_users(runtime.found);
        reuse = runtime.found.empty();
    }

    if (reuse) {
        std::rotate(oldest, oldest + 1, all.end());
    } else {
        HitShape shape = hitNewShapeSize(extents[0], extents[1], extents[2], extents[3]);
        shape.rank = rank;
        all.push_back({user, runtime.tiles.add(std::make_unique<Storage>(
                                 Geometry(shape, element_size), runtime.host_cache, call_.site))});
    }
    borrowed_++;
    return all.back().tile;
}

void ScratchTiles::give_back() {
    std::deque<Runtime::Scratch> &all = call_.runtime.scratch;
    // With no holder, their images are evicted at no cost.
    for (std::size_t i = all.size() - std::exchange(borrowed_, 0); i < all.size(); i++) {
        Storage &storage = storage_of(all[i].tile);
        storage.coherence.discarded(storage.geometry.whole());
    }
    while (all.size() > most_kept) {
        const CtrlTile oldest = all.front().tile;
        all.pop_front();
        free_tiles(call_, {&oldest, 1});
    }
}

} // namespace ctrl
