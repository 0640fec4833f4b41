// NumPy arrays and dtypes, as libctrl sees them.
#pragma once

#include "interpreter.hpp"

#include <memory>
#include <span>

namespace binding {

// What an error is about: "argument 'a'", or with no name "the array".
struct Subject {
    const char *kind, *name = nullptr;

    [[nodiscard]] std::string text() const {
        return name ? std::string(kind) + " '" + name + "'" : kind;
    }
};

// The addresses from `begin` up to `end`.
struct Extent {
    std::uintptr_t begin, end;
};
Extent extent_of(const CtrlArray &array);

// A numpy.ndarray whose elements libctrl knows.
struct Array {
    // Anything that NumPy can make an array of. An ndarray is copied only if its numbers are in a
    // form that libctrl lacks, such as float16. `wanted` is the type that it is meant to become.
    static Array from(nb::handle value, Subject subject, const CtrlType *wanted = nullptr);
    // Memory that is there already, and is never copied.
    static Array over(nb::handle value, Subject subject);
    // `value` with this dtype, which it must survive.
    static Array converted(nb::handle value, nb::handle dtype, Subject subject);
    // A new dense one of this shape, whose elements are not set.
    static Array empty(const CtrlArray &like, nb::handle dtype);

    nb::object object, dtype;
    CtrlArray view;
    bool readonly;
};

// numpy.dtype(name)
nb::object make_dtype(nb::handle name);
// Of an arithmetic type.
nb::handle dtype_of(const CtrlType *type);
// A struct or a complex number is known by its size alone. The result lasts as long as the process.
const CtrlType *type_of(nb::handle dtype, Subject subject);

// An ndarray over this memory, whose strides are not negative. It keeps `owner` alive.
nb::object array_over(const CtrlArray &memory, nb::handle dtype, bool writable,
                      std::shared_ptr<const void> owner);

// ctrl_convert, which raises.
void copy(const CtrlArray &to, const CtrlArray &from, Subject subject);

nb::object tuple_of(std::span<const std::int64_t> numbers);
// Reads an integer, or a sequence of 1 to `numbers.size()` of them, and returns how many.
int read_extents(nb::handle value, std::span<std::int64_t> numbers, const char *what);

void bind_arrays(nb::module_ &module);

} // namespace binding
