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

std::int64_t elements(const CtrlView &view) {
    return view.card[0] * view.card[1] * view.card[2] * view.card[3];
}

bool contiguous(const CtrlView &view) {
    return elements(view) == 0 || view.last + 1 == elements(view);
}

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
    if (elements(to) == 0)
        return;
    if (contiguous(from) && contiguous(to))
        return copy({elements(to) * size, 1, {0, 0}, {0, 0}});

    // The rows of a rect are the last dimension, or the one before if the last is a run.
    const bool runs = to.rank > 1 && from.stride[3] == 1 && to.stride[3] == 1;
    const int rows = to.rank - (runs ? 2 : 1);
    const std::int64_t width = runs ? to.card[rows + 1] : 1;
    for (std::int64_t plane = 0; plane < elements(to) / width / to.card[rows]; plane++) {
        const auto side = [&](const CtrlView &view) {
            std::int64_t offset = 0, rest = plane;
            for (int d = rows - 1; d >= 0; rest /= view.card[d--])
                offset += rest % view.card[d] * view.stride[d];
            return backend::Rect::Side{offset * size, view.stride[rows] * size};
        };
        copy({width * size, static_cast<std::size_t>(to.card[rows]), side(from), side(to)});
    }
}

constexpr std::array parameters{
    CtrlParameter{"from", CTRL_ROLE_IN, offsetof(Arguments, from), {}},
    CtrlParameter{"to", CTRL_ROLE_OUT, offsetof(Arguments, to), {}},
};
constexpr CtrlPrototype prototype{
    "Ctrl_HostCopy", parameters.data(), parameters.size(), sizeof(Arguments), nullptr, 0, nullptr,
    nullptr};
constexpr CtrlImplementation implementation{
    CTRL_KIND_CPU, {__FILE__, __LINE__}, run, nullptr, nullptr, nullptr, 0, true, nullptr};

} // namespace

void issue_host_copy(Call &call, Tiles tiles) {
    const Operands operands = operands_of(tiles, false);
    const Operand &to = operands.at(0), &from = operands.at(1);
    const CtrlView &to_view = tiles[0].view, &from_view = tiles[1].view;
    const Geometry &geometry = to.storage().geometry;

    if (geometry.element_size() != from.storage().geometry.element_size())
        raise(CTRL_ERROR_INVALID, "the tiles have different types of element");
    const bool same_shape =
        to_view.rank == from_view.rank && std::ranges::equal(to_view.card, from_view.card);
    if (!same_shape &&
        !(contiguous(to_view) && contiguous(from_view) && elements(to_view) == elements(from_view)))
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
    static const Routine routine(implementation, &call.runtime.registry.cpu(), nullptr, true);
    issue_on_workers(call, prototype, routine, &arguments);
}

} // namespace ctrl
