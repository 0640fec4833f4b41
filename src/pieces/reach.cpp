#include "pieces/reach.hpp"

#include "support/parameters.hpp"

namespace ctrl {

Reach::Reach(const CtrlPrototype &prototype, const CtrlParameter &parameter, const CtrlView &view,
             const Ctrl_Thread &threads) {
    std::ranges::copy(view.card, extents_.begin());
    const CtrlAccess *access = prototype.access;
    while (access && access->pattern != CTRL_PATTERN_END && access->offset != parameter.offset)
        access++;
    if (!access || reduces(parameter))
        return;
    // An OUT tile is not read, so a halo can only say that threads write beside their own element.
    if (parameter.role == CTRL_ROLE_OUT &&
        (access->halo[0] | access->halo[1] | access->halo[2]) != 0)
        return;
    // With fewer indices than dimensions, hit() counts a tile's elements in order.
    if (access->pattern == CTRL_PATTERN_BLOCK && view.rank == threads.rank)
        std::copy_n(access->halo, view.rank, halo_.begin());
    else if (access->pattern == CTRL_PATTERN_ROWS)
        halo_[0] = 0;
    else if (access->pattern == CTRL_PATTERN_COLUMNS && view.rank > 1 && threads.rank > 1)
        halo_[1] = 0;
}

Box Reach::of(const backend::Block &block, bool written) const {
    Box box = Box::whole(extents_);
    const auto begin = axes_of(block.begin), end = axes_of(block.end);
    for (int d = 0; d < 3; d++)
        if (const std::int64_t halo = written ? 0 : halo_[d]; follows(d))
            box.range[d] = clip(box.range[d], begin[d] - halo, end[d] + halo);
    return box;
}

} // namespace ctrl
