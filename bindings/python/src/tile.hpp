// ctrl.Tile: a whole tile, or a view of one.
#pragma once

#include "storage.hpp"

namespace binding {

struct Tile {
    explicit Tile(std::shared_ptr<Storage> of) : storage(std::move(of)), handle(storage->whole) {}

    // A new tile that holds a copy of the array, converted to this type.
    static Tile copy_of(CtrlSite site, const Array &array, const CtrlType *type, nb::object dtype,
                        Subject subject);

    // The host's memory, once it may be read, or written.
    [[nodiscard]] CtrlArray take(CtrlSite site, bool write) const;

    // Raises if it wraps a read-only array.
    void check_writable(Subject subject) const;

    std::shared_ptr<Storage> storage;
    CtrlTile handle;
};

// Null if it is anything else.
const Tile *as_tile(nb::handle value);

void bind_tile(nb::module_ &module, nb::class_<Controller> &controller);

} // namespace binding
