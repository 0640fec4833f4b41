#include "storage.hpp"

#include <ctrl/transfer.h>

#include <algorithm>
#include <map>
#include <vector>

namespace binding {
namespace {

// The wraps that are not freed yet, by the address of their end. The GIL guards it.
std::map<std::uintptr_t, Storage *> &wraps() {
    static auto &all = *std::make_unique<std::map<std::uintptr_t, Storage *>>().release();
    return all;
}

// A single value is a tile of one element.
HitShape shape_of(const CtrlArray &array) {
    HitShape shape{std::max(array.rank, 1), {}};
    for (int d = 0; d < shape.rank; d++)
        shape.range[d] = {0, (array.rank > 0 ? array.shape[d] : 1) - 1, 1};
    return shape;
}

bool has_shape(const CtrlView &view, const HitShape &shape) {
    return view.rank == shape.rank &&
           std::equal(view.card, view.card + view.rank, shape.range,
                      [](std::int64_t card, HitRange range) { return card == range.last + 1; });
}

} // namespace

std::shared_ptr<Storage> Storage::share() {
    std::shared_ptr<Storage> shared = let_go_when_unused(shared_from_this());
    shared_ = shared;
    return shared;
}

std::shared_ptr<Storage> Storage::zeros(CtrlSite site, const CtrlArray &like, nb::object dtype) {
    collect();
    const auto made = std::make_shared<Storage>();
    made->whole = unlocked([&] { return ctrl_tile_new(site, like.type, shape_of(like)); });
    if (made->whole.view.rank == 0)
        raise_last_error();
    made->type = like.type;
    made->dtype = std::move(dtype);
    return made->share();
}

std::shared_ptr<Storage> Storage::wrap(CtrlSite site, const Array &array) {
    collect();
    limit_leftovers();
    settle(site, array.view);
    const Extent extent = extent_of(array.view);
    const HitShape shape = shape_of(array.view);
    if (const auto next = wraps().upper_bound(extent.begin);
        extent.begin < extent.end && next != wraps().end() &&
        next->second->extent_.begin < extent.end) {
        const Storage &other = *next->second;
        const bool same = other.whole.data == array.view.data && other.type == array.view.type &&
                          other.readonly == array.readonly && has_shape(other.whole.view, shape);
        return same ? other.shared_.lock() : nullptr;
    }

    const auto made = std::make_shared<Storage>();
    made->whole =
        unlocked([&] { return ctrl_tile_wrap(site, array.view.type, array.view.data, shape); });
    if (made->whole.view.rank == 0)
        return nullptr;
    made->type = array.view.type;
    made->dtype = array.dtype;
    made->readonly = array.readonly;
    made->array_ = array.object;
    made->extent_ = extent;
    if (made->bytes() > 0)
        wraps()[extent.end] = made.get();
    return made->share();
}

void Storage::settle(CtrlSite site, const CtrlArray &array) {
    if (!wraps().empty())
        settle(site, extent_of(array));
}

void Storage::settle(CtrlSite site, Extent extent) {
    std::vector<std::shared_ptr<Storage>> found;
    for (auto next = wraps().upper_bound(extent.begin);
         next != wraps().end() && next->second->extent_.begin < extent.end; ++next)
        found.push_back(next->second->shared_from_this());
    for (const std::shared_ptr<Storage> &wrap : found) {
        if (const std::shared_ptr<Storage> alive = wrap->shared_.lock()) {
            alive->take(site, alive->whole, true);
        } else if (!InsideTask::here()) {
            wait_until([&](double seconds) { return wrap->await(seconds); });
            wrap->finish();
        }
    }
}

// A failure is left for its controller to report.
void Storage::settle_all() {
    std::vector<std::shared_ptr<Storage>> all;
    for (const auto &[end, wrap] : wraps())
        all.push_back(wrap->shared_from_this());
    for (const std::shared_ptr<Storage> &wrap : all)
        wait_until([&](double seconds) { return wrap->await(seconds); });
}

void Storage::take(CtrlSite site, const CtrlTile &part, bool write) {
    wait_until([&](double seconds) {
        PCtrl ctrl = controller();
        return unlocked([&] { return ctrl_await_tiles(site, ctrl, &part, 1, write, seconds); });
    });
    PCtrl ctrl = controller();
    checked([&] { return (write ? ctrl_wait_tiles : ctrl_read_tiles)(site, ctrl, &part, 1); });
    collect();
}

PCtrl Storage::controller() const {
    return last_user && last_user->handle() ? last_user->handle() : spare_controller();
}

// libctrl frees its own memory after the work in flight.
bool Storage::await(double seconds) {
    return !array_.is_valid() ||
           unlocked([&] { return ctrl_await_tiles({}, nullptr, &whole, 1, true, seconds); });
}

// A second free is refused, and a failure is left for its controller to report.
void Storage::finish() {
    unlocked([&] { return ctrl_free({}, nullptr, &whole, 1); });
    if (const auto entry = wraps().find(extent_.end);
        entry != wraps().end() && entry->second == this)
        wraps().erase(entry);
}

bool Storage::observable() const {
    return array_.is_valid() && !readonly &&
           (Py_REFCNT(array_.ptr()) > 1 || !array_.attr("base").is_none());
}

} // namespace binding
