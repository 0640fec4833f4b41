// How much code each application is, host code and kernel, with libctrl and in plain OpenCL.
// counted_sources.cmake lists the files.
#include <compare/code_metrics.hpp>
#include <compare/row.hpp>

#include <fmt/core.h>

namespace bench {
namespace {

struct Application {
    const char *name, *ours, *sync, *async;
};

constexpr Application applications[] = {
    {
        "Hotspot",
#include "counted/hotspot_ctrl.inc"
        ,
#include "counted/hotspot_sync.inc"
        ,
#include "counted/hotspot_async.inc"
    },
    {
        "MatPow",
#include "counted/matpow_ctrl.inc"
        ,
#include "counted/matpow_sync.inc"
        ,
#include "counted/matpow_async.inc"
    },
    {
        "Sobel",
#include "counted/sobel_ctrl.inc"
        ,
#include "counted/sobel_sync.inc"
        ,
#include "counted/sobel_async.inc"
    },
};

Table::Line line_of(const char *name, const CodeMetrics &code) {
    return {name, {double(code.lines), double(code.tokens), double(code.complexity), code.effort}};
}

} // namespace

void run_L1(const Bench &bench) {
    for (const Application &application : applications) {
        const CodeMetrics ours = measure_code(application.ours);
        const CodeMetrics async = measure_code(application.async);
        Table::Line first = line_of("libctrl", ours);
        const bool met = 3 * ours.lines <= async.lines && 3 * ours.tokens <= async.tokens;
        first.note = fmt::format("{:.2f} of the lines and {:.2f} of the tokens, target 0.33: {}",
                                 double(ours.lines) / async.lines,
                                 double(ours.tokens) / async.tokens, met ? "met" : "missed");
        bench.report({fmt::format("{}, host code and kernel", application.name),
                      {{"lines", 0}, {"tokens", 0}, {"complexity", 0}, {"effort", 0}},
                      {first, line_of("asynchronous OpenCL", async),
                       line_of("synchronous OpenCL", measure_code(application.sync))}});
    }
}

} // namespace bench
