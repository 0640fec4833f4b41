#include "memory/tile_table.hpp"

#include "extension/hooks.hpp"

namespace ctrl {
namespace {

// Where a wrap's memory ends, or null if it has none to overlap.
const std::byte *wrapped_end(const Storage &storage) {
    const HostBlock &block = *storage.home().block;
    return storage.wrapped() && block.bytes() > 0 ? block.address() + block.bytes() : nullptr;
}

constinit const TileSlot no_slot;

} // namespace

CtrlTile TileSlot::handle() const {
    CtrlTile tile{storage_->home().address, storage_->geometry.view()};
    tile.view.guard = reinterpret_cast<const std::uint32_t *>(this);
    tile.view.key = key();
    return tile;
}

CtrlTile TileTable::add(std::unique_ptr<Storage> storage) {
    if (vacant_.empty())
        vacant_.push_back(&slots_.emplace_back());
    if (const std::byte *end = wrapped_end(*storage)) {
        const auto next = wraps_.upper_bound(storage->home().address);
        if (next != wraps_.end() && next->second->home().address < end)
            raise(CTRL_ERROR_INVALID,
                  "this memory overlaps the tile wrapped at {}: free that tile, or select a view "
                  "of it",
                  to_string(next->second->site));
        wraps_.emplace(end, storage.get());
    }
    TileSlot &slot = *vacant_.back();
    vacant_.pop_back();
    slot.storage_ = std::move(storage);
    return slot.handle();
}

std::unique_ptr<Storage> TileTable::remove(TileSlot &slot) {
    vacant_.push_back(&slot);
    wraps_.erase(wrapped_end(slot.storage()));
    slot.close(true);
    slot.guard_ += TileSlot::key_step;
    return std::move(slot.storage_);
}

CtrlTile TileTable::no_tile() {
    CtrlTile tile{};
    tile.view.guard = reinterpret_cast<const std::uint32_t *>(&no_slot);
    return tile;
}

void TileSlot::refuse(const CtrlView &view) {
    if (!view.guard || view.rank == 0)
        raise(CTRL_ERROR_INVALID, "this is not a tile: it was never made, making it failed, or it "
                                  "is a task's own copy of one");
    if (extension::is_stand_in(view))
        raise(CTRL_ERROR_INVALID,
              "the {} tile is distributed, so only a distributed controller can use it: reach its "
              "elements through a host task, Ctrl_Gather, Ctrl_Scatter or Ctrl_Part",
              to_string(view));
    raise(CTRL_ERROR_INVALID, "the {} tile has been freed", to_string(view));
}

} // namespace ctrl
