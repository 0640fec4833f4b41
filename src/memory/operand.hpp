// The tiles that a request names.
#pragma once

#include "memory/tile_table.hpp"

namespace ctrl {

// A region of a tile, as one request names it.
class Operand {
  public:
    // Throws if the handle is not that of a live tile.
    Operand(const CtrlTile &tile, bool writes)
        : slot(&TileSlot::check(tile.view)), write(writes),
          offset(static_cast<const std::byte *>(tile.data) - storage().home().address) {
        if (!storage().geometry.is_whole(tile.view))
            part = storage().geometry.box_of(tile.view, offset);
    }

    [[nodiscard]] Storage &storage() const { return slot->storage(); }
    [[nodiscard]] const Box &box() const { return part ? *part : storage().geometry.whole(); }

    TileSlot *slot;
    bool write;
    std::size_t offset;      // in bytes
    std::optional<Box> part; // nothing if it is the whole tile
};

// The same as the argument of a kernel or host task.
struct TaskOperand : Operand {
    TaskOperand(const CtrlTile &tile, const CtrlParameter &of)
        : Operand(tile, of.role != CTRL_ROLE_IN), parameter(of) {}

    const CtrlParameter &parameter;
    bool rim = false; // written with what is of no use, so the image does not come to hold it
    Image *image = nullptr;
    backend::Buffer *buffer = nullptr; // if a backend's lane runs the task
};

} // namespace ctrl
