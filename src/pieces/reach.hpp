// What a block of threads touches of one tile, by the kernel's CTRL_KERNEL_ACCESS. Pure.
#pragma once

#include "pieces/block.hpp"
#include "regions/box.hpp"

namespace ctrl {

class Reach {
  public:
    // Everything, if the kernel does not say, or if what it says does not suit these ranks.
    Reach(const CtrlPrototype &prototype, const CtrlParameter &parameter, const CtrlView &view,
          const Ctrl_Thread &threads);

    // Whether the tile's index in this dimension goes with the thread's.
    [[nodiscard]] bool follows(int dim) const { return halo_[dim] >= 0; }
    // How far from the thread's index it is then read. It is written at that index alone.
    [[nodiscard]] std::int64_t halo(int dim) const { return halo_[dim]; }

    // In the view's indices.
    [[nodiscard]] Box of(const backend::Block &block, bool written) const;

  private:
    Extents extents_;
    Extents halo_{-1, -1, -1, -1};
};

} // namespace ctrl
