#include "cuda/kernel_source.hpp"

#include "cuda/cxx_syntax.hpp"

#include <fmt/core.h>

namespace ctrl::cuda {
namespace {

constexpr std::string_view prelude =
#include "device/language.cuh.inc"
#include "device/space.h.inc"
#include "device/tile.cuh.inc"

#include "device/reduction.cuh.inc"
#include "device/thread.cuh.inc"
    ;

constexpr std::string_view entries =
#include "device/entry.cuh.inc"
    ;

// Names in C, and keywords to NVRTC.
constexpr auto cxx_keywords = std::to_array<std::string_view>(
    {"and",      "bitand",  "bitor",     "catch",   "class",     "compl",    "concept", "delete",
     "explicit", "export",  "friend",    "mutable", "namespace", "new",      "not",     "operator",
     "or",       "private", "protected", "public",  "requires",  "template", "this",    "throw",
     "try",      "typeid",  "typename",  "using",   "virtual",   "xor"});

bool is_barrier(std::string_view name, CtrlKind kind) {
    const bool native = name.starts_with("__sync") || name.starts_with("__barrier") ||
                        (name.starts_with("__") && name.ends_with("_sync"));
    return kind != CTRL_KIND_GENERIC && (name == "ctrl_barrier" || native);
}

} // namespace

KernelSource::KernelSource(const CtrlPrototype &prototype, const CtrlImplementation &implementation)
    : name_(prototype.name), kind_(implementation.kind),
      follows_c_(!implementation.cplusplus && kind_ != CTRL_KIND_CUDA),
      parameters_(parameters_of(prototype)),
      fixed_group_(common::fixed_work_group(prototype, max_group_threads)),
      source_(
          common::assemble(prototype, implementation,
                           std::span(cxx_keywords).first(follows_c_ ? cxx_keywords.size() : 0))),
      reductions_(std::count_if(
          parameters_.begin(), parameters_.end(),
          [](const CtrlParameter &parameter) { return is_reduction(parameter.role); })),
      cooperative_(std::any_of(source_.names.begin(), source_.names.end(),
                               [&](const std::string &name) { return is_barrier(name, kind_); })),
      prints_(source_.names.contains("printf")),
      sight_{.group = kind_ != CTRL_KIND_GENERIC,
             .grid = kind_ == CTRL_KIND_CUDA &&
                     (source_.names.contains("blockIdx") || source_.names.contains("gridDim")),
             .whole_tiles = cooperative_ && source_.takes_addresses} {
    // PTX allows only ASCII in a name.
    std::erase_if(name_, [](unsigned char c) { return c >= 0x80; });
}

std::string KernelSource::entry_name(Entry entry) const {
    constexpr std::array prefixes{"ctrl_kernel_", "ctrl_ragged_", "ctrl_results_"};
    return prefixes[static_cast<int>(entry)] + name_;
}

std::string KernelSource::text(const Variant &variant) const {
    std::string text;
    const auto define = [&](std::string_view name, const auto &value) {
        text += fmt::format("#define CTRL_{} {}\n", name, value);
    };
    define("RANK", variant.rank);
    define("DENSE", variant.dense);
    define("NARROW", variant.narrow);
    define("DISTINCT", variant.distinct);
    define("C_SOURCE", follows_c_);
    define("SEES_GROUP", sight_.group);
    define("COOPERATIVE", cooperative_);
    define("TAKES_ADDRESSES", source_.takes_addresses);
    define("REDUCTIONS", reductions_);
    define("SPANS", spans());
    if (fixed_group_)
        define("FIXED_GROUP", fmt::format("{}, {}, {}", (*fixed_group_)[0], (*fixed_group_)[1],
                                          (*fixed_group_)[2]));
    define("FLAT_BLOCK", fixed_group_ && common::needs_flat_block(*fixed_group_, variant.rank));
    define("GROUP_THREADS",
           fixed_group_ ? common::volume(*fixed_group_) : common::default_group_threads);
    define("FINISH_THREADS", finish_threads);
    define("HOST_VIEW_SIZE", sizeof(CtrlView));
    define("MAIN", entry_name(Entry::main));
    define("RAGGED", entry_name(Entry::ragged));
    define("RESULTS", entry_name(Entry::results));

    // The body's own braces let it reuse the name of an index.
    return text + common::role_enum() +
           fmt::format("{}namespace ctrl_library::ctrl_user {{\n{}\n{}"
                       "static __forceinline__ void ctrl_body(CTRL_BODY_INDICES{}) {{ {} }}\n"
                       "#line 1 \"entry.cuh\"\n{}}}\n",
                       prelude, cxx_syntax(source_.declarations), source_.line, source_.parameters,
                       cxx_syntax(source_.body), entries);
}

Variant KernelSource::likely_variant() const {
    return {.rank =
                std::max(source_.likely_rank, fixed_group_ ? common::rank_of(*fixed_group_) : 1)};
}

std::string copy_rows_source() {
    return
#include "device/small_copies.h.inc"

#include "device/copy_rows.cuh.inc"
        ;
}

} // namespace ctrl::cuda
