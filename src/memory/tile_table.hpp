// From the handles that users hold to the tiles' storage, and the guards that hit() tests.
#pragma once

#include "memory/storage.hpp"

#include <deque>

namespace ctrl {

// What a handle points to. Slots are reused but never freed, so a stale handle is detected: its
// key is an earlier one. The issue lock guards all writes; hit() reads the atomics without it.
class TileSlot {
  public:
    // Null if the handle is that of a freed tile.
    static TileSlot *of(const CtrlView &view) {
        auto *slot = reinterpret_cast<TileSlot *>(const_cast<std::uint32_t *>(view.guard));
        return slot && view.rank > 0 && slot->key() == view.key ? slot : nullptr;
    }

    // The same, but it throws.
    static TileSlot &check(const CtrlView &view) {
        TileSlot *slot = of(view);
        if (!slot)
            refuse(view);
        return *slot;
    }

    // Changes whenever a region that the host had taken may no longer be its own.
    static std::uint64_t epoch_of(const CtrlView &view) {
        return reinterpret_cast<const TileSlot *>(view.guard)->epoch();
    }

    [[nodiscard]] bool occupied() const { return storage_ != nullptr; }
    [[nodiscard]] Storage &storage() const { return *storage_; }
    [[nodiscard]] CtrlTile handle() const;
    [[nodiscard]] std::uint64_t epoch() const { return epoch_.load(std::memory_order_acquire); }

    // A request has read, or written, some of the tile.
    void close(bool written) {
        epoch_.store(epoch_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
        set_access(std::max(access(), written ? closed : readable));
    }

    // The host has the whole tile.
    void open(bool write) { set_access(std::min(access(), write ? writable : readable)); }

  private:
    friend class TileTable;
    enum Access : std::uint32_t { writable, readable, closed, key_step = 4 };

    [[noreturn]] static void refuse(const CtrlView &view);

    [[nodiscard]] std::uint32_t guard() const { return guard_.load(std::memory_order_relaxed); }
    [[nodiscard]] std::uint32_t key() const { return guard() / key_step * key_step; }
    [[nodiscard]] Access access() const { return static_cast<Access>(guard() % key_step); }
    void set_access(Access now) { guard_.store(key() + now, std::memory_order_release); }

    std::atomic<std::uint32_t> guard_{closed}; // first, since handles point to it
    std::atomic<std::uint64_t> epoch_{0};
    std::unique_ptr<Storage> storage_;
};

// Throws if the handle is not that of a live tile.
inline Storage &storage_of(const CtrlTile &tile) {
    return TileSlot::check(tile.view).storage();
}

// The issue lock guards it.
class TileTable {
  public:
    // Throws if the storage wraps memory that another tile wraps.
    CtrlTile add(std::unique_ptr<Storage> storage);
    std::unique_ptr<Storage> remove(TileSlot &slot);

    template <class Visit>
    void for_each_slot(Visit &&visit) {
        for (TileSlot &slot : slots_)
            if (slot.occupied())
                visit(slot);
    }

    // What a failed call returns: a handle that is never valid.
    static CtrlTile no_tile();

  private:
    std::deque<TileSlot> slots_;
    std::vector<TileSlot *> vacant_;
    std::map<const std::byte *, const Storage *> wraps_; // by the address at which each ends
};

} // namespace ctrl
