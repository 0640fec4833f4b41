// MATLAB's arrays as libctrl's, and back, through the part of the MEX API that Octave shares. The
// interpreter destroys every array made here when the MEX function returns, unless it is kept.
#pragma once

#include <ctrl/interpreter/language.hpp>

#include <mex.h>

#include <algorithm>
#include <array>

namespace ctrl::interpreter {

struct MexClass {
    mxClassID id;
    const char *name; // libctrl knows its types by these names too
};

inline constexpr std::array<MexClass, 11> mex_classes{{
    {mxDOUBLE_CLASS, "double"},
    {mxSINGLE_CLASS, "single"},
    {mxLOGICAL_CLASS, "logical"},
    {mxINT8_CLASS, "int8"},
    {mxINT16_CLASS, "int16"},
    {mxINT32_CLASS, "int32"},
    {mxINT64_CLASS, "int64"},
    {mxUINT8_CLASS, "uint8"},
    {mxUINT16_CLASS, "uint16"},
    {mxUINT32_CLASS, "uint32"},
    {mxUINT64_CLASS, "uint64"},
}};

inline const MexClass &class_of(const CtrlType &type) {
    for (const MexClass &one : mex_classes)
        if (ctrl_type_named(one.name) == &type)
            return one;
    throw Error(std::string(type.name) + " has no class");
}

inline mxArray *evaluate(const char *function, std::vector<const mxArray *> arguments) {
    mxArray *result = nullptr;
    mexCallMATLAB(1, &result, static_cast<int>(arguments.size()),
                  const_cast<mxArray **>(arguments.data()), function);
    return result;
}

inline mxArray *struct_of(std::initializer_list<std::pair<const char *, mxArray *>> fields) {
    mxArray *made = mxCreateStructMatrix(1, 1, 0, nullptr);
    for (const auto &[name, value] : fields)
        mxSetFieldByNumber(made, 0, mxAddField(made, name), value);
    return made;
}

// A row of sizes. A vector becomes a column.
inline mxArray *size_of(const Shape &shape) {
    mxArray *size = mxCreateDoubleMatrix(1, std::max<size_t>(shape.size(), 2), mxREAL);
    auto *extents = static_cast<double *>(mxGetData(size));
    extents[1] = 1;
    std::copy(shape.begin(), shape.end(), extents);
    return size;
}

inline bool is_text(const mxArray *x) {
    return mxIsChar(x) || mxIsClass(x, "string");
}

inline std::string text_of(const std::string &name, const mxArray *x) {
    if (mxIsClass(x, "string"))
        x = evaluate("char", {x});
    if (!mxIsChar(x) || mxGetM(x) > 1)
        throw Error(name + ": it must be one row of text");
    char *characters = mxArrayToString(x);
    std::string text = characters ? characters : "";
    mxFree(characters);
    return text;
}

inline Array array_of(const std::string &name, const mxArray *x) {
    const auto *found = std::find_if(mex_classes.begin(), mex_classes.end(),
                                     [&](const MexClass &one) { return mxIsClass(x, one.name); });
    if (found == mex_classes.end())
        throw Error(name + ": it must be a numeric or logical array, and is of class " +
                    mxGetClassName(x));
    if (mxIsComplex(x))
        throw Error(name + ": it is complex, and must be real");
    // This shares the caller's memory, but unlike an argument it is ours, and can be kept.
    mxArray *held = evaluate("full", {x});
    const void *data = mxGetData(held);
    const mwSize *extents = mxGetDimensions(held);
    return {name, held, data, ctrl_type_named(found->name),
            Shape(extents, extents + mxGetNumberOfDimensions(held))};
}

inline mxArray *object_of(const Array &array) {
    return static_cast<mxArray *>(array.object);
}

class MexLanguage : public Language {
  public:
    Array make(const std::string &name, const CtrlType &type, const Shape &shape) override {
        std::vector<mwSize> extents(shape.begin(), shape.end());
        extents.resize(std::max<size_t>(extents.size(), 2), 1);
        int64_t count = 1;
        for (const int64_t extent : shape)
            count *= extent;

        const MexClass &wanted = class_of(type);
        mxArray *x = nullptr;
        if (wanted.id == mxLOGICAL_CLASS)
            x = mxCreateLogicalArray(extents.size(), extents.data());
        else if (!octave || count < large)
            x = mxCreateNumericArray(extents.size(), extents.data(), wanted.id, mxREAL);
        else
            x = evaluate("ctrl_mex_result", {mxCreateDoubleScalar(++large_results_), size_of(shape),
                                             mxCreateString(wanted.name)});
        return {name, x, mxGetData(x), &type, shape};
    }

    void keep(void *object) override { mexMakeArrayPersistent(static_cast<mxArray *>(object)); }
    void drop(void *object) override { mxDestroyArray(static_cast<mxArray *>(object)); }

    // The MEX API cannot ask for an interrupt, but running a statement acts on one, by throwing.
    void poll() override { mexEvalString("pause(0);"); }

  private:
    // Octave 7 copies a result that the MEX API made, but not one that it made itself.
    static constexpr int64_t large = 1 << 14;
#ifdef HAVE_OCTAVE
    static constexpr bool octave = true;
#else
    static constexpr bool octave = false;
#endif

    int large_results_ = 0;
};

} // namespace ctrl::interpreter
