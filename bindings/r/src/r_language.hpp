// R's vectors as libctrl's arrays, and back. R reports errors and interrupts with longjmp, so each
// call that can do so is made through unwindProtect, which turns that into an exception.
#pragma once

#include "result_pool.hpp"

namespace ctrl::interpreter {

// NULL is an argument that was left out.
inline Array array_of(const std::string &name, SEXP x) {
    if (Rf_isNull(x))
        return {};
    const char *type = Rf_inherits(x, "integer64") && Rf_isReal(x) ? "int64"
                       : Rf_isReal(x)                              ? "double"
                       : Rf_isInteger(x) || Rf_isLogical(x)        ? "int32"
                       : TYPEOF(x) == RAWSXP                       ? "uint8"
                                                                   : nullptr;
    if (!type) {
        SEXP classes = Rf_getAttrib(x, R_ClassSymbol);
        throw Error(
            name + ": it must be a numeric, logical or raw array, and is of class " +
            (Rf_isString(classes) ? CHAR(STRING_ELT(classes, 0)) : Rf_type2char(TYPEOF(x))));
    }
    SEXP dim = Rf_getAttrib(x, R_DimSymbol);
    const Shape shape =
        Rf_isNull(dim) ? Shape{XLENGTH(x)} : Shape(INTEGER(dim), INTEGER(dim) + LENGTH(dim));
    // A sequence such as 1:n gets its memory only now.
    const void *data = nullptr;
    Rcpp::unwindProtect([&] {
        data = DATAPTR_RO(x);
        return R_NilValue;
    });
    return {name, x, data, ctrl_type_named(type), shape, CTRL_ARRAY_HAS_NA};
}

inline SEXP object_of(const Array &array) {
    return static_cast<SEXP>(array.object);
}

class RLanguage : public Language {
  public:
    // Replaces the choice of storage_for.
    void store_as(std::string storage) { storage_ = std::move(storage); }

    Array make(const std::string &name, const CtrlType &type, const Shape &shape) override {
        const std::string storage = storage_.empty() ? storage_for(type) : storage_;
        const bool integer64 = storage == "integer64";
        R_xlen_t count = 1;
        for (const int64_t extent : shape) {
            if (shape.size() > 1 && extent > INT_MAX)
                throw Error(name + ": an array in R cannot have a dimension of 2^31 or more");
            count *= extent;
        }
        Rcpp::RObject x =
            ResultPool::get().allocate(integer64 ? REALSXP : Rf_str2type(storage.c_str()), count);
        if (shape.size() > 1)
            x.attr("dim") = std::vector<int>(shape.begin(), shape.end());
        if (integer64)
            x.attr("class") = storage;
        return array_of(name, made_.emplace_back(x));
    }

    void keep(void *object) override { R_PreserveObject(static_cast<SEXP>(object)); }
    void drop(void *object) override { R_ReleaseObject(static_cast<SEXP>(object)); }

    void poll() override {
        Rcpp::unwindProtect([] {
            R_CheckUserInterrupt();
            return R_NilValue;
        });
    }

  private:
    static const char *storage_for(const CtrlType &type) {
        if (type.type_class == CTRL_CLASS_BOOL)
            return "logical";
        return type.size < sizeof(int) || &type == ctrl_type_named("int") ? "integer" : "double";
    }

    std::string storage_;
    std::vector<Rcpp::RObject> made_;
};

} // namespace ctrl::interpreter
