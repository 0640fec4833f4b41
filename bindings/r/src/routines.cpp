// What the package's R code calls. That has checked the strings; the rest is checked here.
#include "r_language.hpp"

#include <ctrl/interpreter/pick.hpp>
#include <ctrl/interpreter/session.hpp>

#include <R_ext/Visibility.h>

#include <utility>

using namespace ctrl::interpreter;
using Rcpp::_;
using Rcpp::List;
using Rcpp::RObject;

namespace {

// R does not see a tile's memory, and would not collect for its sake.
constexpr int64_t bytes_between_collections = int64_t{256} << 20;

struct Package {
    Session session;
    int64_t new_tile_bytes = 0;
};

Package &package() {
    static Package one;
    return one;
}

// An Error is returned as a condition, which the R code signals with the user's call.
template <class Body>
SEXP enter(Body &&body) {
    BEGIN_RCPP
    const Hosted hosted;
    RLanguage language;
    try {
        if (package().new_tile_bytes >= bytes_between_collections) {
            package().new_tile_bytes = 0;
            R_gc();
        }
        package().session.reap(language);
        return body(package().session, language);
    } catch (const Error &error) {
        List condition = List::create(_["message"] = error.what(), _["call"] = R_NilValue);
        condition.attr("class") = Rcpp::CharacterVector{"ctrl_error", "error", "condition"};
        return condition;
    }
    END_RCPP
}

std::string text_of(SEXP strings, R_xlen_t i = 0) {
    return CHAR(STRING_ELT(strings, i));
}

bool is_tile(SEXP x) {
    return TYPEOF(x) == EXTPTRSXP && R_ExternalPtrTag(x) == Rf_install("ctrl_tile");
}

const Tile &tile_of(const std::string &name, SEXP x) {
    if (!is_tile(x))
        throw Error(name + ": it is not a tile");
    if (!R_ExternalPtrAddr(x))
        throw Error(name + ": the tile was saved and restored, which loses its data: save "
                           "ctrl_read(tile) instead");
    return *static_cast<const Tile *>(R_ExternalPtrAddr(x));
}

RObject tile_object(const Tile &tile) {
    if (!tile.is_view())
        package().new_tile_bytes += count_of(tile.array()) * tile.type().size;
    Rcpp::XPtr<Tile> pointer(std::make_unique<Tile>(tile).release(), true, Rf_install("ctrl_tile"));
    pointer.attr("class") = "ctrl_tile";
    return SEXP(pointer);
}

Array required(const std::string &name, SEXP x) {
    if (Rf_isNull(x))
        throw Error(name + ": it is NULL");
    return array_of(name, x);
}

List kernel_object(Kernel &kernel) {
    std::vector<std::string> names;
    std::vector<bool> optional;
    for (const Kernel::Parameter &parameter : kernel.parameters()) {
        names.push_back(parameter.name);
        optional.push_back(parameter.optional);
    }
    return List::create(_["pointer"] = Rcpp::XPtr<Kernel>(&kernel, false),
                        _["name"] = kernel.name(), _["device"] = device_of(kernel.controller()),
                        _["parameters"] = names, _["optional"] = optional,
                        _["results"] = kernel.results());
}

SEXP list_devices() {
    return enter([](Session &, Language &) {
        const auto text = [](const char *given) {
            return given ? Rcpp::String(given) : Rcpp::String(NA_STRING);
        };
        List rows;
        for (const CtrlDeviceInfo &device : devices())
            rows.push_back(List::create(_["name"] = device.name, _["model"] = text(device.model),
                                        _["memory"] = static_cast<double>(device.memory),
                                        _["units"] = device.units, _["emulator"] = device.emulator,
                                        _["shares_host_memory"] = device.shares_host_memory,
                                        _["problem"] = text(device.problem)));
        return rows;
    });
}

SEXP sync_all() {
    return enter([](Session &session, Language &language) {
        session.sync(language);
        return R_NilValue;
    });
}

SEXP define_kernel(SEXP signature, SEXP declarations, SEXP kinds, SEXP texts, SEXP device) {
    return enter([&](Session &session, Language &) {
        std::vector<Session::Body> bodies(XLENGTH(kinds));
        for (R_xlen_t i = 0; i < XLENGTH(kinds); i++)
            bodies[i] = {text_of(kinds, i), text_of(texts, i)};
        return kernel_object(
            session.define(text_of(signature), text_of(declarations), bodies, text_of(device)));
    });
}

SEXP load_kernel(SEXP path, SEXP device) {
    return enter([&](Session &session, Language &) {
        return kernel_object(session.load(text_of(path), text_of(device)));
    });
}

// NULL if the kernel was saved and restored, and must be made again.
SEXP call_kernel(SEXP pointer, SEXP arguments, SEXP threads, SEXP timed) {
    return enter([&](Session &, Language &language) -> RObject {
        auto *kernel = static_cast<Kernel *>(R_ExternalPtrAddr(pointer));
        if (!kernel)
            return R_NilValue;
        const auto argument = [&](size_t i, const std::string &name) {
            SEXP x = VECTOR_ELT(arguments, i);
            return is_tile(x) ? Value(tile_of(name, x), x) : Value(array_of(name, x));
        };
        CtrlCallTimes times{};
        const CallOptions options{array_of(".threads", threads),
                                  Rf_asLogical(timed) ? &times : nullptr};
        const Values values = kernel->call(language, XLENGTH(arguments), argument, options);

        List results(values.size());
        bool in_place = true;
        for (size_t i = 0; i < values.size(); i++) {
            const Value &value = values[i];
            results[i] = value.object ? RObject(object_of(value)) : tile_object(*value.tile);
            in_place = in_place && value.object && value.tile;
        }
        results.names() = kernel->results();
        return SEXP(List::create(_["results"] = results, _["in_place"] = in_place,
                                 _["seconds"] =
                                     std::vector{times.conversion, times.transfer, times.kernel}));
    });
}

SEXP copy_to_tile(SEXP x, SEXP type) {
    return enter([&](Session &, Language &) {
        const Array values = required("x", x);
        return tile_object(
            Tile::of(values, Rf_isNull(type) ? *values.type : type_named(text_of(type))));
    });
}

SEXP zero_tile(SEXP dim, SEXP type) {
    return enter([&](Session &, Language &) {
        return tile_object(
            Tile(type_named(text_of(type)), required("dim", dim).extents(CTRL_MAX_RANK)));
    });
}

SEXP describe_tile(SEXP x) {
    return enter([&](Session &, Language &) {
        const Tile &tile = tile_of("x", x);
        const Shape shape = tile.shape();
        return List::create(_["type"] = tile.type().name,
                            _["shape"] = std::vector<double>(shape.begin(), shape.end()));
    });
}

std::vector<Array> subscripts_in(SEXP list) {
    std::vector<Array> subscripts(XLENGTH(list));
    for (size_t i = 0; i < subscripts.size(); i++)
        subscripts[i] = array_of("subscript " + std::to_string(i + 1), VECTOR_ELT(list, i));
    return subscripts;
}

SEXP select_view(SEXP x, SEXP subscripts) {
    return enter([&](Session &, Language &) {
        return tile_object(tile_of("tile", x).select(subscripts_in(subscripts)));
    });
}

// NULL if R must index the whole.
SEXP pick_from(SEXP x, SEXP subscripts) {
    return enter([&](Session &session, Language &language) {
        const auto picked =
            pick(language, session.host(), tile_of("tile", x), subscripts_in(subscripts));
        return picked ? object_of(*picked) : R_NilValue;
    });
}

SEXP read_tile(SEXP x, SEXP storage) {
    return enter([&](Session &session, RLanguage &language) {
        if (!Rf_isNull(storage))
            language.store_as(text_of(storage));
        return object_of(tile_of("tile", x).read(language, session.host(), "tile"));
    });
}

SEXP write_tile(SEXP x, SEXP value) {
    return enter([&](Session &session, Language &) {
        tile_of("tile", x).write(session.host(), required("value", value));
        return x;
    });
}

template <class... Arguments>
R_CallMethodDef routine(const char *name, SEXP (*function)(Arguments...)) {
    // The compiler takes a cast through this type to be meant.
    return {name, reinterpret_cast<DL_FUNC>(reinterpret_cast<void (*)()>(function)),
            sizeof...(Arguments)};
}

} // namespace

extern "C" attribute_visible void R_init_ctrl(DllInfo *library) {
    const R_CallMethodDef routines[] = {
        routine("list_devices", list_devices),
        routine("sync_all", sync_all),
        routine("define_kernel", define_kernel),
        routine("load_kernel", load_kernel),
        routine("call_kernel", call_kernel),
        routine("copy_to_tile", copy_to_tile),
        routine("zero_tile", zero_tile),
        routine("describe_tile", describe_tile),
        routine("select_view", select_view),
        routine("read_tile", read_tile),
        routine("write_tile", write_tile),
        routine("pick_from", pick_from),
        {},
    };
    R_registerRoutines(library, nullptr, routines, nullptr, nullptr);
    R_useDynamicSymbols(library, FALSE);
    ResultPool::get().register_classes(library);
}
