#include "tile.hpp"

#include <ctrl/transfer.h>

#include <functional>
#include <numeric>
#include <vector>

namespace binding {
namespace {

using namespace nb::literals;

std::span<const std::int64_t> extents_of(const Tile &tile) {
    return {tile.handle.view.card, std::size_t(tile.handle.view.rank)};
}

nb::object shared_array(const Tile &tile, bool writable) {
    const Storage &storage = *tile.storage;
    return array_over(tile.take(caller_site(), writable), storage.dtype,
                      writable && !storage.readonly, tile.storage);
}

nb::object copied_array(const Tile &tile) {
    const CtrlArray from = tile.take(caller_site(), false);
    const Array to = Array::empty(from, tile.storage->dtype);
    copy(to.view, from, {"the tile"});
    return to.object;
}

// What stands between the brackets.
struct Selection {
    Selection(const Tile &of, nb::handle key) : tile(of) {
        const nb::tuple items =
            nb::isinstance<nb::tuple>(key) ? nb::borrow<nb::tuple>(key) : nb::make_tuple(key);
        const int rank = of.handle.view.rank;
        int named = 0, ellipses = 0;
        for (nb::handle item : items)
            (item.is(nb::handle(Py_Ellipsis)) ? ellipses : named)++;
        if (named > rank || ellipses > 1)
            raise_error(PyExc_IndexError, "too many indices for a tile of " + std::to_string(rank) +
                                              (rank == 1 ? " dimension" : " dimensions"));
        HitShape shape{rank, {}};
        for (int d = 0; d < rank; d++)
            shape.range[d] = {0, of.handle.view.card[d] - 1, 1};
        int d = 0;
        for (nb::handle item : items) {
            if (item.is(nb::handle(Py_Ellipsis))) {
                d += rank - named;
                continue;
            }
            single[d] = !nb::isinstance<nb::slice>(item);
            singles += single[d];
            shape.range[d] = single[d] ? one(item, d) : several(item, d);
            d++;
        }
        // The shape is within the tile, so this cannot fail.
        tile.handle = ctrl_tile_select({}, of.storage->type, of.handle, shape);
    }

    [[nodiscard]] HitRange one(nb::handle item, int d) const {
        const std::int64_t extent = tile.handle.view.card[d];
        const std::int64_t index = PyNumber_AsSsize_t(item.ptr(), nullptr);
        if (PyErr_Occurred() || PyBool_Check(item.ptr())) {
            PyErr_Clear();
            raise_error(PyExc_TypeError, "a tile takes integers, slices and ... as indices: for "
                                         "others, index tile.numpy()");
        }
        if (index < -extent || index >= extent)
            raise_error(PyExc_IndexError, "the index " + std::to_string(index) +
                                              " is outside dimension " + std::to_string(d) +
                                              ", whose extent is " + std::to_string(extent));
        const std::int64_t first = index < 0 ? index + extent : index;
        return {first, first, 1};
    }

    [[nodiscard]] HitRange several(nb::handle item, int d) const {
        Py_ssize_t first = 0, end = 0, step = 0;
        if (PySlice_Unpack(item.ptr(), &first, &end, &step) != 0)
            throw nb::python_error();
        if (step < 0)
            raise_error(PyExc_ValueError, "a view of a tile cannot step backwards");
        const Py_ssize_t count =
            PySlice_AdjustIndices(tile.handle.view.card[d], &first, &end, step);
        if (count == 0)
            return {0, -1, 1};
        return {first, first + (count - 1) * step, count > 1 ? step : 1};
    }

    // As NumPy would give it: without the dimensions that have a single index.
    [[nodiscard]] nb::object array(bool write) const {
        const CtrlArray all = tile.take(caller_site(), write);
        CtrlArray kept = all;
        kept.rank = 0;
        for (int d = 0; d < all.rank; d++) {
            if (single[d])
                continue;
            kept.shape[kept.rank] = all.shape[d];
            kept.stride[kept.rank++] = all.stride[d];
        }
        return array_over(kept, tile.storage->dtype, write, tile.storage);
    }

    Tile tile;
    std::array<bool, CTRL_MAX_RANK> single{};
    int singles = 0;
};

nb::object get_item(const Tile &tile, nb::handle key) {
    Selection selection(tile, key);
    if (selection.singles == 0)
        return nb::cast(std::move(selection.tile));
    if (selection.singles < tile.handle.view.rank)
        raise_error(PyExc_IndexError, "a view has all of its tile's dimensions: write i:i+1 for "
                                      "the index i, or index tile.numpy()");
    return invoke(selection.array(false).attr("copy"))[nb::tuple()];
}

void set_item(const Tile &tile, nb::handle key, nb::handle value) {
    tile.check_writable({"the tile"});
    const Selection selection(tile, key);
    const Array from = Array::converted(value, tile.storage->dtype, {"the value"});
    Storage::settle(caller_site(), from.view);
    invoke(selection.array(true).attr("__setitem__"), nb::handle(Py_Ellipsis), from.object);
}

void discard(const Tile &tile) {
    tile.check_writable({"the tile"});
    const CtrlSite site = caller_site();
    PCtrl ctrl = tile.storage->controller();
    checked([&] { return ctrl_discard(site, ctrl, &tile.handle, 1); });
}

bool is_ready(const Tile &tile) {
    PCtrl ctrl = tile.storage->controller();
    return unlocked([&] { return ctrl_test_tiles({}, ctrl, &tile.handle, 1); });
}

template <auto move>
void start_moving(const Controller &controller, const Tile &tile) {
    const CtrlSite site = caller_site();
    PCtrl ctrl = controller.queue->open_handle();
    checked([&] { return move(site, ctrl, &tile.handle, 1); });
    controller.queue->issued(site);
}

Tile zeros(nb::handle shape, nb::handle element) {
    nb::object dtype = make_dtype(element);
    CtrlArray like{};
    like.type = type_of(dtype, {"the tile"});
    like.rank = read_extents(shape, like.shape, "the shape");
    return Tile(Storage::zeros(caller_site(), like, std::move(dtype)));
}

Tile copy_of_data(nb::handle data, nb::handle element) {
    const Subject subject{"the data"};
    const Array array = element.is_none() ? Array::from(data, subject)
                                          : Array::converted(data, make_dtype(element), subject);
    return Tile::copy_of(caller_site(), array, array.view.type, array.dtype, subject);
}

Tile wrap(nb::handle memory) {
    if (const Tile *tile = as_tile(memory))
        return *tile;
    const Array array = Array::over(memory, {"the array"});
    if (!ctrl_array_is_dense(&array.view))
        raise_error(PyExc_ValueError,
                    "the array is not C-contiguous and aligned, so a tile cannot share it: wrap "
                    "the whole array and slice the tile, or copy it with ctrl.tile");
    const CtrlSite site = caller_site();
    if (std::shared_ptr<Storage> storage = Storage::wrap(site, array))
        return Tile(std::move(storage));
    // After a fork, or in a task, any new tile is refused, and this raises why.
    Storage::zeros(site, ctrl_array(nullptr, array.view.type, 0, nullptr, 0), array.dtype);
    raise_error(PyExc_ValueError, "the array overlaps one that a tile, or a call in flight, is "
                                  "using: wrap the whole array once, and slice the tile");
}

} // namespace

Tile Tile::copy_of(CtrlSite site, const Array &array, const CtrlType *type, nb::object dtype,
                   Subject subject) {
    Storage::settle(site, array.view);
    CtrlArray like = array.view;
    like.type = type;
    Tile tile(Storage::zeros(site, like, std::move(dtype)));
    copy(tile.take(site, true), array.view, subject);
    return tile;
}

CtrlArray Tile::take(CtrlSite site, bool write) const {
    storage->take(site, handle, write);
    return ctrl_array_of_tile(handle, storage->type);
}

void Tile::check_writable(Subject subject) const {
    if (storage->readonly)
        raise_error(PyExc_ValueError, subject.text() + " is read-only, and would be written");
}

const Tile *as_tile(nb::handle value) {
    static const nb::handle type = nb::type<Tile>();
    return value.type().is(type) && nb::inst_ready(value) ? nb::inst_ptr<Tile>(value) : nullptr;
}

void bind_tile(nb::module_ &module, nb::class_<Controller> &controller) {
    nb::class_<Tile>(module, "Tile", nb::is_final(), "An array whose data the runtime moves.")
        .def_prop_ro("shape", [](const Tile &self) { return tuple_of(extents_of(self)); })
        .def_prop_ro("ndim", [](const Tile &self) { return self.handle.view.rank; })
        .def_prop_ro("size",
                     [](const Tile &self) {
                         const auto all = extents_of(self);
                         return std::reduce(all.begin(), all.end(), std::int64_t{1},
                                            std::multiplies{});
                     })
        .def_prop_ro("dtype", [](const Tile &self) { return self.storage->dtype; })
        .def_prop_ro("readonly", [](const Tile &self) { return self.storage->readonly; })
        .def("get", copied_array, "Waits, and returns a copy.")
        .def("numpy", shared_array, nb::kw_only(), "writable"_a = true,
             "Waits, and returns the tile's own memory, which is current until the next request on "
             "it. Unless it is `writable`, the devices' copies stay valid.")
        .def(
            "wait", [](const Tile &self) { (void)self.take(caller_site(), true); },
            "Waits for this tile alone, and gives a wrapped array back to the program.")
        .def("ready", is_ready,
             "Whether `get` would return at once. If not, it starts the transfer.")
        .def("discard", discard, "Makes it read as zeros, moves nothing old, and clears a failure.")
        .def("__getitem__", get_item, "key"_a.none())
        .def("__setitem__", set_item, "key"_a.none(), "value"_a.none())
        .def("__len__", [](const Tile &self) { return self.handle.view.card[0]; })
        .def("__bool__",
             [](const Tile &self) { return invoke(shared_array(self, false).attr("__bool__")); })
        .def("__iter__", [](const Tile &self) { return nb::iter(copied_array(self)); })
        .def(
            "__array__",
            [](const Tile &self, nb::handle, nb::handle copy) {
                return copy.is(nb::handle(Py_True)) ? copied_array(self) : shared_array(self, true);
            },
            "dtype"_a = nb::none(), "copy"_a = nb::none())
        .def("__dlpack__",
             [](const Tile &self, const nb::kwargs &options) {
                 return shared_array(self, true).attr("__dlpack__")(**options);
             })
        .def("__dlpack_device__",
             [](const Tile &) {
                 constexpr int dlpack_cpu = 1;
                 return nb::make_tuple(dlpack_cpu, 0);
             })
        .def("__repr__", [](const Tile &self) {
            return nb::str("<ctrl.Tile {} of {}>")
                .format(tuple_of(extents_of(self)), self.storage->dtype);
        });

    module.def("zeros", zeros, "shape"_a, "dtype"_a, "A tile that reads as zeros.");
    module.def("tile", copy_of_data, "data"_a.none(), "dtype"_a = nb::none(),
               "A tile that holds a copy of the data. Every value must survive the conversion.");
    module.def(
        "wrap", wrap, "array"_a.none(),
        "A tile over a NumPy array, a buffer or a DLPack tensor, with no copy. The memory is "
        "the tile's from each request on it until a wait or a sync.");
    module.def("finish_wraps", Storage::settle_all);
    controller.def("move_to", start_moving<ctrl_move_to>, "tile"_a, "Starts an upload early.")
        .def("move_from", start_moving<ctrl_move_from>, "tile"_a, "Starts a download early.");
}

} // namespace binding
