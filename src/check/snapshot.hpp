// A copy of an IN tile, by which a write through any pointer is found afterwards.
#pragma once

#include "check/layout.hpp"

#include <memory>
#include <mutex>

namespace ctrl::checker {

// The threads of one task may call `note` at once.
class Snapshot {
  public:
    // Of a box that has elements.
    Snapshot(const CtrlTile &tile, const Box &box, std::size_t element_size);

    // A hit() has this address. The last one before an element changes is the one that wrote it.
    void note(const void *address, CtrlSite site);

    struct Change {
        Extents element;
        CtrlSite site; // with no file if it is not known
    };
    // Undoes every change, and returns the first.
    std::optional<Change> restore();

  private:
    // Calls visit(first element, its distance in bytes from `first_`, bytes) for each dense run.
    template <class Visit>
    void for_each_run(Visit &&visit) const;

    CtrlView view_;
    Box box_;
    std::size_t element_size_;
    std::byte *first_;
    std::size_t bytes_; // up to the end of the last element

    // Both have the tile's strides. The pages of its gaps are never touched.
    std::unique_ptr<std::byte[]> copy_;
    std::unique_ptr<CtrlSite[], void (*)(void *)> sites_{nullptr, std::free};
    std::once_flag has_sites_;
};

} // namespace ctrl::checker
