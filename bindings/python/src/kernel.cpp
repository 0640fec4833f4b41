#include "kernel.hpp"

#include "tile.hpp"

#include <ctrl/interpreter/in_place.hpp>

#include <nanobind/stl/optional.h>

#include <deque>
#include <vector>

namespace binding {
namespace {

using namespace nb::literals;
using ctrl::interpreter::least_in_place;

using Text = std::optional<const char *>;

Kernel define(const char *signature, Text generic, Text declarations, Text gpu, Text cpu, Text cuda,
              Text opencl) {
    std::vector<CtrlKernelBody> bodies;
    for (const auto &[kind, text] : {std::pair{CTRL_KIND_GENERIC, generic},
                                     {CTRL_KIND_GPU, gpu},
                                     {CTRL_KIND_CPU, cpu},
                                     {CTRL_KIND_CUDA, cuda},
                                     {CTRL_KIND_OPENCLGPU, opencl}})
        if (text)
            bodies.push_back({kind, {*text, {}}});
    const CtrlText shared{declarations.value_or(nullptr), {}};
    const CtrlSite site = caller_site();
    return {checked(
        [&] { return ctrl_define(site, signature, &shared, bodies.data(), int(bodies.size())); })};
}

Kernel define_native(const char *signature, const nb::args &files) {
    std::deque<std::string> paths;
    std::vector<const char *> names;
    for (nb::handle file : files)
        names.push_back(paths.emplace_back(path_of(file)).c_str());
    const CtrlSite site = caller_site();
    return {checked(
        [&] { return ctrl_define_native(site, signature, names.data(), int(names.size())); })};
}

// The arguments of one launch. An array among them becomes a tile for as long as that takes.
class Arguments {
  public:
    Arguments(CtrlSite site, const std::shared_ptr<Queue> &queue) : site_(site), queue_(queue) {}

    void add(const CtrlParameter &parameter, nb::handle value) {
        const Subject subject{"argument", parameter.name};
        const bool written = parameter.role > CTRL_ROLE_IN;
        if (const Tile *tile = as_tile(value)) {
            add_tile(*tile, subject, written);
        } else if (parameter.role == CTRL_ROLE_INVAL) {
            add_value(parameter, value);
        } else if (written) {
            add_output(parameter, Array::over(value, subject));
        } else {
            add_input(parameter, Array::from(value, subject, &parameter.type));
        }
    }

    [[nodiscard]] std::span<const CtrlArgument> list() const { return {list_.data(), count_}; }

    // Gives the program its arrays back.
    void finish() const {
        for (const Lent &lent : lent_) {
            if (!lent.copy_back) {
                (void)lent.tile.take(site_, true);
                continue;
            }
            const CtrlArray result = lent.tile.take(site_, false);
            Storage::settle(site_, lent.array.view);
            copy(lent.array.view, result, {"the result"});
        }
    }

  private:
    struct Lent {
        Tile tile;
        Array array;
        bool copy_back;
    };
    union Number {
        double real;
        std::int64_t integer;
    };

    void add_tile(const Tile &tile, Subject subject, bool written) {
        if (written)
            tile.check_writable(subject);
        tile.storage->last_user = queue_;
        list_[count_++] = {tile.storage->type, nullptr, tile.handle};
    }

    void add_value(const CtrlParameter &parameter, nb::handle value) {
        Number &number = numbers_[count_];
        int overflow = 1;
        if (PyLong_CheckExact(value.ptr()))
            number.integer = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
        if (!overflow) {
            list_[count_++] = {ctrl_type_of(CTRL_CLASS_SIGNED, sizeof number), &number, {}};
        } else if (PyFloat_Check(value.ptr())) {
            number.real = PyFloat_AS_DOUBLE(value.ptr());
            list_[count_++] = {ctrl_type_of(CTRL_CLASS_REAL, sizeof number), &number, {}};
        } else {
            const CtrlArray &array =
                values_
                    .emplace_back(Array::from(value, {"argument", parameter.name}, &parameter.type))
                    .view;
            Storage::settle(site_, array);
            const auto [begin, end] = extent_of(array);
            list_[count_++] = {
                array.type, end - begin == array.type->size ? array.data : nullptr, {}};
        }
    }

    static bool has_type(const Array &array, const CtrlType &type) {
        return array.view.type->type_class == type.type_class && array.view.type->size == type.size;
    }

    bool add_in_place(const CtrlParameter &parameter, const Array &array) {
        const auto [begin, end] = extent_of(array.view);
        if (end - begin < least_in_place || !has_type(array, parameter.type) ||
            !ctrl_array_is_dense(&array.view))
            return false;
        std::shared_ptr<Storage> storage = Storage::wrap(site_, array);
        if (!storage)
            return false;
        add_tile(lent_.emplace_back(Lent{Tile(std::move(storage)), array, false}).tile, {}, false);
        return true;
    }

    void add_input(const CtrlParameter &parameter, const Array &array) {
        const Subject subject{"argument", parameter.name};
        if (array.view.rank == 0)
            raise_error(PyExc_TypeError,
                        subject.text() + " is a single value: give a tile or an array");
        if (!add_in_place(parameter, array))
            add_tile(
                copies_.emplace_back(Tile::copy_of(site_, array, &parameter.type, {}, subject)), {},
                false);
    }

    // It is copied in too, since the elements that a kernel leaves unwritten keep their values.
    void add_output(const CtrlParameter &parameter, const Array &array) {
        const Subject subject{"argument", parameter.name};
        if (array.readonly)
            raise_error(PyExc_ValueError, subject.text() + " is read-only, and would be written");
        if (!has_type(array, parameter.type))
            raise_error(PyExc_TypeError,
                        subject.text() + " would be written, so its elements must be " +
                            parameter.type.name + ", and they are " + array.view.type->name);
        if (add_in_place(parameter, array))
            return;
        Tile tile = Tile::copy_of(site_, array, array.view.type, {}, subject);
        add_tile(lent_.emplace_back(Lent{std::move(tile), array, true}).tile, {}, false);
    }

    CtrlSite site_;
    const std::shared_ptr<Queue> &queue_;
    std::size_t count_ = 0;
    std::array<CtrlArgument, CTRL_MAX_PARAMETERS> list_;
    std::array<Number, CTRL_MAX_PARAMETERS> numbers_;
    std::vector<Array> values_;
    std::vector<Tile> copies_;
    std::vector<Lent> lent_;
};

std::span<const CtrlParameter> parameters_of(const Kernel &kernel) {
    return {kernel.prototype->parameters, std::size_t(kernel.prototype->parameter_count)};
}

// "blend(float w, IN float a)"
std::string signature_of(const Kernel &kernel) {
    std::string text;
    for (const CtrlParameter &parameter : parameters_of(kernel)) {
        text += text.empty() ? "" : ", ";
        if (parameter.role != CTRL_ROLE_INVAL)
            text.append(ctrl_role_name(parameter.role)).append(" ");
        text.append(parameter.type.name).append(" ").append(parameter.name);
    }
    return kernel.prototype->name + ("(" + text + ")");
}

void launch(const Controller &controller, const Kernel &kernel, const nb::args &values,
            nb::handle threads) {
    const auto parameters = parameters_of(kernel);
    if (values.size() != parameters.size())
        raise_error(PyExc_TypeError,
                    signature_of(kernel) + " takes " + std::to_string(parameters.size()) +
                        " arguments, and was given " + std::to_string(values.size()));
    std::optional<Ctrl_Thread> space;
    if (!threads.is_none()) {
        std::array<std::int64_t, 3> counts{1, 1, 1};
        const int rank = read_extents(threads, counts, "threads");
        space = ctrl_threads(rank, counts[0], counts[1], counts[2]);
    }
    collect();
    const CtrlSite site = caller_site();
    Arguments arguments(site, controller.queue);
    for (std::size_t i = 0; i < parameters.size(); i++)
        arguments.add(parameters[i], values[i]);
    PCtrl ctrl = controller.queue->open_handle();
    checked([&, list = arguments.list()] {
        return ctrl_launch_with(site, ctrl, kernel.prototype, space ? &*space : nullptr,
                                list.data(), int(list.size()));
    });
    arguments.finish();
    controller.queue->issued(site);
}

void prepare(const Controller &controller, const Kernel &kernel) {
    const CtrlSite site = caller_site();
    PCtrl ctrl = controller.queue->open_handle();
    checked([&] { return ctrl_prepare(site, ctrl, kernel.prototype); });
}

} // namespace

void bind_kernel(nb::module_ &module, nb::class_<Controller> &controller) {
    nb::class_<Kernel>(module, "Kernel", "What `Controller.launch` runs.")
        .def_prop_ro("name", [](const Kernel &self) { return self.prototype->name; })
        .def("__repr__", [](const Kernel &self) {
            return nb::str("<ctrl.Kernel {}>").format(signature_of(self).c_str());
        });
    module.def("kernel", define, "signature"_a, "generic"_a = nb::none(), nb::kw_only(),
               "declarations"_a = nb::none(), "gpu"_a = nb::none(), "cpu"_a = nb::none(),
               "cuda"_a = nb::none(), "opencl"_a = nb::none(),
               "Defines a kernel from a signature such as 'scale(float w, IO float a)' and a body. "
               "A device runs the most specific body that it can.");
    module.def("native_kernel", define_native, "signature"_a, "files"_a,
               "Defines a kernel that takes plain pointers, from .cl, .aocx or .xclbin files.");
    controller
        .def("launch", launch, "kernel"_a, "arguments"_a, "threads"_a = nb::none(),
             "Queues a kernel. Arrays may stand for tiles, and are the program's again when this "
             "returns. By default `threads` is the shape of the first tile that is written.")
        .def("prepare", prepare, "kernel"_a, "Compiles now what the first launch would.");
}

} // namespace binding
