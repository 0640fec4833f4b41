#include "check/audit.hpp"

#include "check/switch.hpp"

#include <fmt/format.h>

namespace ctrl::checker {
namespace {

using Use = Hit::Use;

constexpr std::string_view is_input = "which is IN: make it OUT or IO";

template <std::size_t size>
std::string tuple_text(const std::array<std::int64_t, size> &numbers, int count) {
    return fmt::format("({})", fmt::join(std::span(numbers).first(count), ", "));
}

std::string title_of(const Audit::Tile &tile) {
    return fmt::format("tile '{}'", tile.parameter.name);
}

[[noreturn]] void refuse(std::string_view who, const Hit &hit, std::string_view tile,
                         std::string_view fault) {
    constexpr std::array verbs{"reads", "writes", "uses"};
    raise(CTRL_ERROR_TASK, "{}{} {} element {} of {}, {}",
          hit.site.file ? to_string(hit.site) + ": " : "", who, verbs[static_cast<int>(hit.use)],
          tuple_text(hit.indices.values, hit.indices.count), tile, fault);
}

// Nothing if hit() would not give the element that the indices mean.
std::optional<Extents> element_of(const CtrlView &view, const Indices &indices) {
    const std::optional<Extents> element = indices.element_in(view);
    const bool skips = element && indices.count < view.rank &&
                       indices.offset_in(view) != offset_of(*element, view);
    return skips ? std::nullopt : element;
}

std::string bounds_fault(const CtrlView &view, const Indices &indices) {
    return indices.element_in(view)
               ? "which is a view with gaps: give an index for each dimension"
               : fmt::format("which has {} elements: the index is out of bounds", to_string(view));
}

// The task may change what it was also given to write.
bool is_also_written(const Request &request, int input) {
    for (int i = 0; i < request.prototype->parameter_count; i++)
        if (request.prototype->parameters[i].role > CTRL_ROLE_IN &&
            request.images[i] == request.images[input] &&
            (request.is_piece || overlap(request.box_of(i), request.box_of(input))))
            return true;
    return false;
}

bool is_same_view(const CtrlTile &a, const CtrlTile &b) {
    return a.data == b.data && std::memcmp(&a.view, &b.view, offsetof(CtrlView, last)) == 0;
}

bool is_part_of(const CtrlTile &part, const Audit::Tile &tile) {
    const std::size_t distance =
        static_cast<std::byte *>(part.data) - static_cast<std::byte *>(tile.handle.data);
    return distance <= tile.handle.view.last * tile.element_size;
}

} // namespace

Audit::Audit(const Request &request) : definition_(request.routine->implementation.site) {
    const CtrlPrototype &prototype = *request.prototype;
    const backend::Launch launch = request.launch();
    for (int i = 0; i < prototype.parameter_count; i++) {
        std::optional<Tile> &tile = tiles_.emplace_back();
        if (!request.images[i])
            continue;
        const CtrlParameter &parameter = prototype.parameters[i];
        const CtrlTile handle = launch.tile(parameter);
        const std::size_t size = request.images[i]->storage.geometry.element_size();
        const Reach reach(prototype, parameter, handle.view, launch.threads);
        const Box held = launch.block ? reach.of(*launch.block, false)
                                      : Box::whole(std::to_array(handle.view.card));
        const bool kept =
            parameter.role == CTRL_ROLE_IN && held.elements() > 0 && !is_also_written(request, i);
        tile.emplace(Tile{parameter, handle, size, reach, held,
                          kept ? std::make_unique<Snapshot>(handle, held, size) : nullptr});
    }
}

void Audit::check_inputs() {
    std::optional<std::pair<const Tile *, Snapshot::Change>> first;
    for (const std::optional<Tile> &tile : tiles_)
        if (tile && tile->snapshot)
            if (const auto change = tile->snapshot->restore(); change && !first)
                first.emplace(&*tile, *change);
    if (!first)
        return;
    const auto &[tile, change] = *first;
    refuse("it",
           {change.site.file ? change.site : definition_,
            Use::write,
            {tile->handle.view.rank, change.element}},
           title_of(*tile), is_input);
}

std::string Actor::who() const {
    return thread ? "thread " + tuple_text(axes_of(*thread), rank) : "it";
}

Extents Actor::element(const Audit::Tile &tile, const Hit &hit) const {
    const std::optional<Extents> found = element_of(tile.handle.view, hit.indices);
    if (!found)
        refuse(who(), hit, title_of(tile), bounds_fault(tile.handle.view, hit.indices));
    return *found;
}

bool Actor::may_reach(const Audit::Tile &tile, const Extents &element, const Hit &hit) const {
    const Axes begin = axes_of(team.begin), end = axes_of(team.end);
    for (int d = 0; d < 3 && thread; d++) {
        const std::int64_t halo = hit.use == Use::write ? 0 : tile.reach.halo(d);
        if (tile.reach.follows(d) && (element[d] < begin[d] - halo || element[d] >= end[d] + halo))
            return false;
    }
    return true;
}

void Actor::refuse_reach(const Audit::Tile &tile, const Hit &hit) const {
    const Box allowed = tile.reach.of(team, hit.use == Use::write);
    const int dimensions = tile.handle.view.rank;
    refuse(who(), hit, title_of(tile),
           fmt::format("and CTRL_KERNEL_ACCESS allows it {}: declare a wider pattern",
                       allowed.elements() == 0
                           ? "none"
                           : fmt::format("{} to {}", tuple_text(first_of(allowed), dimensions),
                                         tuple_text(last_of(allowed), dimensions))));
}

std::int64_t Actor::offset(int parameter, const Hit &hit) const {
    const Audit::Tile &tile = *audit_.tiles()[parameter];
    const CtrlView &view = tile.handle.view;
    if (hit.use == Use::write && tile.parameter.role == CTRL_ROLE_IN)
        refuse(who(), hit, title_of(tile), is_input);
    if (extra) {
        const std::optional<Extents> found = hit.indices.element_in(view);
        return offset_of(found && holds(tile.held, *found) ? *found : first_of(tile.held), view);
    }
    if (!may_reach(tile, element(tile, hit), hit))
        refuse_reach(tile, hit);
    return hit.indices.offset_in(view);
}

// Arguments that have one view and one role cannot be told apart, so any of them may allow it.
std::int64_t Actor::offset(const CtrlTile &given, const Hit &hit) const {
    const Audit::Tile *owner = nullptr, *refuser = nullptr;
    for (const std::optional<Audit::Tile> &tile : audit_.tiles()) {
        // The macros make a handle's key its role. A closure's handles keep theirs.
        if (!tile ||
            (given.view.key != tile->parameter.role && given.view.key != tile->handle.view.key))
            continue;
        if (!is_same_view(given, tile->handle)) {
            owner = !owner && is_part_of(given, *tile) ? &*tile : owner;
        } else if (may_reach(*tile, element(*tile, hit), hit)) {
            owner = &*tile;
            refuser = nullptr;
            break;
        } else {
            refuser = &*tile;
        }
    }
    if (refuser)
        refuse_reach(*refuser, hit);
    if (!element_of(given.view, hit.indices))
        refuse(who(), hit, owner ? "a view of " + title_of(*owner) : "a tile",
               bounds_fault(given.view, hit.indices));

    const std::int64_t offset = hit.indices.offset_in(given.view);
    if (owner && owner->snapshot)
        owner->snapshot->note(static_cast<std::byte *>(given.data) + offset * owner->element_size,
                              hit.site);
    return offset;
}

} // namespace ctrl::checker

bool ctrl_checking() {
    return ctrl::checker::on();
}

int64_t ctrl_check_hit(const char *file, int line, const void *data, CtrlView view, int count,
                       int64_t i, int64_t j, int64_t k, int64_t l) {
    using namespace ctrl::checker;
    const Hit hit{{file, line}, Use::unknown, {count, {i, j, k, l}}};
    if (const Actor *actor = Actor::current())
        return actor->offset(CtrlTile{const_cast<void *>(data), view}, hit);
    try {
        if (!element_of(view, hit.indices))
            refuse("hit", hit, "a tile", bounds_fault(view, hit.indices));
    } catch (const ctrl::Error &error) {
        ctrl::fatal(error.what());
    }
    return hit.indices.offset_in(view);
}
