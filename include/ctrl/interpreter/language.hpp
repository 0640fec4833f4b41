// What the bindings for R and MATLAB have in common begins here. In both languages an array is a
// value, which no call may change; it is column-major and counts from 1; and one thread runs the
// interpreter. Only that thread may touch anything that includes this.
#pragma once

#include <ctrl/dynamic.h>
#include <ctrl/interpreter/hosted.hpp>

#include <stdexcept>
#include <string>
#include <vector>

namespace ctrl::interpreter {

using Shape = std::vector<int64_t>;

inline constexpr CtrlSite nowhere{nullptr, 0};

struct Error : std::runtime_error {
    explicit Error(const std::string &message, CtrlStatus status = CTRL_ERROR_INVALID)
        : std::runtime_error(message), status(status) {}

    CtrlStatus status;
};

inline void check(CtrlStatus status) {
    if (status != CTRL_OK)
        throw Error(Ctrl_LastError(), status);
}

template <class T>
T *check(T *made) {
    if (!made)
        throw Error(Ctrl_LastError(), Ctrl_LastStatus());
    return made;
}

inline void check_rank(const std::string &what, size_t rank, size_t limit = CTRL_MAX_RANK) {
    if (rank < 1 || rank > limit)
        throw Error(what + ": it has " + std::to_string(rank) + " dimensions, and may have 1 to " +
                    std::to_string(limit));
}

inline Shape shape_of(const CtrlArray &array) {
    return {array.shape, array.shape + array.rank};
}

inline int64_t count_of(const CtrlArray &array) {
    int64_t count = 1;
    for (int d = 0; d < array.rank; d++)
        count *= array.shape[d];
    return count;
}

// One of the language's arrays.
struct Array : CtrlArray {
    Array() : CtrlArray{} {}
    Array(std::string name, void *object, const void *data, const CtrlType *type,
          const Shape &shape, unsigned flags = 0)
        : CtrlArray(ctrl_array(data, type, static_cast<int>(shape.size()), shape.data(),
                               flags | CTRL_ARRAY_COLUMN_MAJOR | CTRL_ARRAY_ONE_BASED)),
          name(std::move(name)), object(object) {
        check_rank(this->name, shape.size());
    }

    void convert_to(const CtrlArray &to) const {
        check(ctrl_convert(nowhere, name.c_str(), &to, this));
    }

    [[nodiscard]] std::vector<int64_t> integers() const {
        const int64_t count = count_of(*this);
        std::vector<int64_t> values(count);
        convert_to(ctrl_array(values.data(), ctrl_type_named("int64"), 1, &count, 0));
        return values;
    }

    // The array as a list of sizes.
    [[nodiscard]] Shape extents(size_t limit) const {
        check_rank(name, count_of(*this), limit);
        Shape sizes = integers();
        for (const int64_t size : sizes)
            if (size < 0)
                throw Error(name + ": the size " + std::to_string(size) + " is negative");
        return sizes;
    }

    std::string name;       // for errors, as in "argument 'a'"
    void *object = nullptr; // the language's own; none if the argument was left out
};

// The interpreter, for the length of one call into a binding. Whatever its functions throw is
// passed on.
class Language {
  public:
    virtual ~Language() = default;

    // An array for values of this type, which lasts until the binding returns.
    virtual Array make(const std::string &name, const CtrlType &type, const Shape &shape) = 0;
    // Makes an array's memory last beyond that, and lets go of it again.
    virtual void keep(void *object) = 0;
    virtual void drop(void *object) = 0;
    // Throws if the user has interrupted.
    virtual void poll() = 0;

    Array copy_of(const std::string &name, const CtrlArray &from) {
        Array values = make(name, *from.type, shape_of(from));
        check(ctrl_convert(nowhere, name.c_str(), &values, &from));
        return values;
    }

    // `await` is one of libctrl's waits that can be given up.
    template <class Await>
    void wait(Await &&await) {
        constexpr double patience = 0.05;
        while (!await(patience))
            poll();
    }
};

inline const CtrlType &type_named(const std::string &name) {
    const CtrlType *type = ctrl_type_named(name.c_str());
    if (!type)
        throw Error("type: '" + name +
                    "' is not one of float, double, bool, int8 to int64, or uint8 to uint64");
    return *type;
}

} // namespace ctrl::interpreter
