#include "array.hpp"

#include <algorithm>
#include <map>
#include <vector>

namespace binding {
namespace {

// The GIL guards it. It is never destroyed, since it would outlive the interpreter.
struct Numpy {
    struct Number {
        nb::object dtype;
        const CtrlType *type;
    };

    nb::object ndarray, dtype, empty, as_array, as_memory, converted;
    nb::object dtype_attribute;
    std::vector<Number> numbers;
    std::map<std::pair<std::size_t, std::size_t>, CtrlType> structs; // by size and alignment

    static Numpy &get() {
        static Numpy &numpy = *std::make_unique<Numpy>().release();
        return numpy;
    }

    // Fast, and true of nearly every array.
    [[nodiscard]] const CtrlType *usual_type(nb::handle of) const {
        const auto found =
            std::ranges::find_if(numbers, [&](auto &one) { return one.dtype.is(of); });
        return found == numbers.end() ? nullptr : found->type;
    }
};

// What an ndarray over a tile has for its base.
struct Memory {
    void *data;
    Py_ssize_t size;
    bool writable;
    std::shared_ptr<const void> owner;

    static int export_to(PyObject *self, Py_buffer *buffer, int flags) {
        const Memory &memory = *nb::inst_ptr<Memory>(self);
        return PyBuffer_FillInfo(buffer, self, memory.data, memory.size, !memory.writable, flags);
    }
};

Array describe(nb::object ndarray, Subject subject) {
    Array array{};
    array.dtype = nb::getattr(ndarray, Numpy::get().dtype_attribute);
    array.view.type = type_of(array.dtype, subject);
    Py_buffer buffer;
    if (PyObject_GetBuffer(ndarray.ptr(), &buffer, PyBUF_STRIDES) != 0)
        throw nb::python_error();
    array.view.data = buffer.buf;
    array.view.rank = buffer.ndim;
    array.readonly = buffer.readonly;
    std::copy_n(buffer.shape, std::min(buffer.ndim, CTRL_MAX_RANK), array.view.shape);
    std::copy_n(buffer.strides, std::min(buffer.ndim, CTRL_MAX_RANK), array.view.stride);
    PyBuffer_Release(&buffer);
    if (array.view.rank > CTRL_MAX_RANK)
        raise_error(PyExc_ValueError, subject.text() + " has " + std::to_string(array.view.rank) +
                                          " dimensions, and the limit is 4");
    array.object = std::move(ndarray);
    return array;
}

nb::str text_of(Subject subject) {
    return nb::str(subject.text().c_str());
}

} // namespace

Extent extent_of(const CtrlArray &array) {
    const auto first = reinterpret_cast<std::uintptr_t>(array.data);
    Extent extent{first, first + array.type->size};
    for (int d = 0; d < array.rank; d++) {
        if (array.shape[d] == 0)
            return {first, first};
        (array.stride[d] < 0 ? extent.begin : extent.end) += (array.shape[d] - 1) * array.stride[d];
    }
    return extent;
}

Array Array::from(nb::handle value, Subject subject, const CtrlType *wanted) {
    const Numpy &numpy = Numpy::get();
    if (value.type().is(numpy.ndarray) &&
        numpy.usual_type(nb::getattr(value, numpy.dtype_attribute)))
        return describe(nb::borrow(value), subject);
    const bool number = wanted && wanted->type_class != CTRL_CLASS_OPAQUE;
    const nb::handle dtype = number ? dtype_of(wanted) : nb::handle(Py_None);
    return describe(invoke(numpy.as_array, value, text_of(subject), dtype), subject);
}

Array Array::over(nb::handle value, Subject subject) {
    const Numpy &numpy = Numpy::get();
    return describe(value.type().is(numpy.ndarray)
                        ? nb::borrow(value)
                        : invoke(numpy.as_memory, value, text_of(subject)),
                    subject);
}

Array Array::converted(nb::handle value, nb::handle dtype, Subject subject) {
    return describe(invoke(Numpy::get().converted, value, dtype, text_of(subject)), subject);
}

Array Array::empty(const CtrlArray &like, nb::handle dtype) {
    const nb::object shape = tuple_of({like.shape, std::size_t(like.rank)});
    return describe(invoke(Numpy::get().empty, shape, dtype), {"the dtype"});
}

nb::object make_dtype(nb::handle name) {
    return invoke(Numpy::get().dtype, name);
}

nb::handle dtype_of(const CtrlType *type) {
    const CtrlType *canonical = ctrl_type_of(type->type_class, type->size);
    const auto &numbers = Numpy::get().numbers;
    const auto found = std::ranges::find(numbers, canonical, &Numpy::Number::type);
    return found == numbers.end() ? Py_None : found->dtype.ptr();
}

const CtrlType *type_of(nb::handle dtype, Subject subject) {
    Numpy &numpy = Numpy::get();
    if (const CtrlType *usual = numpy.usual_type(dtype))
        return usual;
    const char kind = *nb::str(dtype.attr("kind")).c_str();
    const auto size = nb::cast<std::size_t>(dtype.attr("itemsize"));
    const auto alignment = nb::cast<std::size_t>(dtype.attr("alignment"));
    if (nb::cast<bool>(dtype.attr("isnative")) && !nb::cast<bool>(dtype.attr("hasobject"))) {
        if (kind == 'c' || (!dtype.attr("names").is_none() && size > 0)) {
            const CtrlType type{kind == 'c' ? "complex" : "struct", CTRL_CLASS_OPAQUE, size,
                                alignment};
            return &numpy.structs.try_emplace({size, alignment}, type).first->second;
        }
        if (const CtrlType *number = ctrl_type_named(nb::str(dtype.attr("name")).c_str()))
            return number;
    }
    raise_error(PyExc_TypeError,
                subject.text() + " has the dtype " + nb::str(dtype).c_str() +
                    ": give bool, integers, float32, float64 or structs of those, in this "
                    "machine's byte order");
}

nb::object array_over(const CtrlArray &memory, nb::handle dtype, bool writable,
                      std::shared_ptr<const void> owner) {
    const auto [begin, end] = extent_of(memory);
    const auto rank = std::size_t(memory.rank);
    const nb::object base =
        nb::cast(Memory{memory.data, Py_ssize_t(end - begin), writable, std::move(owner)});
    return invoke(Numpy::get().ndarray, tuple_of({memory.shape, rank}), dtype, base, nb::int_(0),
                  tuple_of({memory.stride, rank}));
}

void copy(const CtrlArray &to, const CtrlArray &from, Subject subject) {
    const std::string what = subject.text();
    checked([&] { return ctrl_convert({}, what.c_str(), &to, &from); });
}

nb::object tuple_of(std::span<const std::int64_t> numbers) {
    nb::object tuple = nb::steal(PyTuple_New(std::ssize(numbers)));
    for (std::size_t i = 0; i < numbers.size(); i++)
        PyTuple_SET_ITEM(tuple.ptr(), i, nb::int_(numbers[i]).release().ptr());
    return tuple;
}

int read_extents(nb::handle value, std::span<std::int64_t> numbers, const char *what) {
    const auto refuse = [&](nb::handle type) {
        raise_error(type, std::string(what) + " is " + nb::repr(value).c_str() + ": give 1 to " +
                              std::to_string(numbers.size()) + " integers, none of them negative");
    };
    const bool several = nb::isinstance<nb::tuple>(value) || nb::isinstance<nb::list>(value);
    const nb::tuple items = several ? nb::tuple(value) : nb::make_tuple(value);
    if (items.size() == 0 || items.size() > numbers.size())
        refuse(PyExc_ValueError);
    for (std::size_t i = 0; i < items.size(); i++) {
        numbers[i] = PyNumber_AsSsize_t(items[i].ptr(), nullptr);
        const bool integer = !PyErr_Occurred();
        PyErr_Clear();
        if (numbers[i] < 0)
            refuse(integer ? PyExc_ValueError : PyExc_TypeError);
    }
    return static_cast<int>(items.size());
}

void bind_arrays(nb::module_ &module) {
    Numpy &numpy = Numpy::get();
    const auto np = nb::module_::import_("numpy"), helpers = nb::module_::import_("ctrl._arrays");
    numpy.ndarray = np.attr("ndarray");
    numpy.dtype = np.attr("dtype");
    numpy.empty = np.attr("empty");
    numpy.as_array = helpers.attr("as_array");
    numpy.as_memory = helpers.attr("as_memory");
    numpy.converted = helpers.attr("converted");
    numpy.dtype_attribute = nb::steal(PyUnicode_InternFromString("dtype"));
    for (const char *name : {"float32", "float64", "int32", "int64", "uint8", "uint32", "uint64",
                             "int8", "int16", "uint16", "bool"})
        numpy.numbers.push_back({make_dtype(nb::str(name)), ctrl_type_named(name)});

    static const PyType_Slot slots[] = {
        {Py_bf_getbuffer, reinterpret_cast<void *>(Memory::export_to)}, {}};
    // NOLINTNEXTLINE(bugprone-unused-raii)
    nb::class_<Memory>(module, "_Memory", nb::type_slots(slots));

    module.def("copy", [](nb::handle to, nb::handle from, const char *what) {
        const Array target = Array::over(to, {what});
        if (target.readonly)
            raise_error(PyExc_ValueError, "the destination is read-only");
        copy(target.view, Array::from(from, {what}).view, {what});
    });
}

} // namespace binding
