#include "runtime/tile_copy.hpp"

#include "host/host_copy.hpp"
#include "runtime/tasks.hpp"

namespace ctrl {
namespace {

// A target that is at most this part of its tile is taken to be one of a long series.
constexpr std::size_t small_part = 8;

struct Arguments {
    CtrlTile from, to;
    std::size_t element_size;
    CopyHints hints;
};

void run(const void *block, const CtrlBlock *) {
    const Arguments &arguments = *static_cast<const Arguments *>(block);
    const CtrlView &from = arguments.from.view, &to = arguments.to.view;
    const std::size_t size = arguments.element_size;
    const auto copy = [&](const backend::Rect &rect) {
        Runtime &runtime = Runtime::get();
        runtime.store_tuner.run(rect.width * rect.rows, [&](bool past_caches) {
            CopyHints hints = arguments.hints;
            hints.target_unused_by_cores |= past_caches;
            copy_rect(runtime.workers, static_cast<std::byte *>(arguments.to.data),
                      static_cast<const std::byte *>(arguments.from.data), rect, hints);
        });
    };
    if (elements_of(to) == 0)
        return;
    if (is_contiguous(from) && is_contiguous(to))
        return copy({elements_of(to) * size, 1, {0, 0}, {0, 0}});

    const auto layout = [&](const CtrlView &view) {
        RectCursor::Layout result;
        for (int d = 0; d < max_rank; d++)
            result.pitch[d] = view.stride[d] * size;
        return result;
    };
    for (RectCursor rects(std::to_array(to.card), size, layout(from), layout(to));
         const auto rect = rects.next();)
        copy(*rect);
}

constexpr std::array parameters{
    CtrlParameter{"from", CTRL_ROLE_IN, offsetof(Arguments, from), {}},
    CtrlParameter{"to", CTRL_ROLE_OUT, offsetof(Arguments, to), {}},
};

} // namespace

void issue_host_copy(Call &call, Tiles tiles) {
    const Operands operands = operands_of(tiles, false);
    const Operand &to = operands.at(0), &from = operands.at(1);
    const CtrlView &to_view = tiles[0].view, &from_view = tiles[1].view;
    const Geometry &geometry = to.storage().geometry;

    if (geometry.element_size() != from.storage().geometry.element_size())
        raise(CTRL_ERROR_INVALID, "the tiles have different types of element");
    if (!same_shape(to_view, from_view) && !(is_contiguous(to_view) && is_contiguous(from_view) &&
                                             elements_of(to_view) == elements_of(from_view)))
        raise(CTRL_ERROR_INVALID,
              "the target is {} and the source is {}: they must have one shape, or both be "
              "contiguous with as many elements",
              to_string(to_view), to_string(from_view));
    if (to.slot == from.slot && overlap(to.box(), from.box()))
        raise(CTRL_ERROR_INVALID, "the target overlaps the source: copy through a third tile");

    const Arguments arguments{
        tiles[1],
        tiles[0],
        geometry.element_size(),
        {.device_writes_source = from.storage().has_device_image(),
         .target_unused_by_cores = to.storage().has_device_image() ||
                                   geometry.bytes_of(to.box()) <= geometry.bytes() / small_part}};
    static const BuiltIn copy("Ctrl_HostCopy", parameters, sizeof(Arguments), run,
                              call.runtime.registry.cpu());
    issue_on_workers(call, copy, &arguments);
}

} // namespace ctrl
