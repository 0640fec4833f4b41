#include "opencl/kernel_source.hpp"

#include "opencl/device/words.h"

#include <fmt/core.h>

namespace ctrl::opencl {
namespace {

constexpr std::string_view entry_parts =
#include "device/words.h.inc"

#include "device/entry.cl.inc"
    ;

constexpr std::string_view reduction_parts =
#include "device/reduction.cl.inc"
    ;

constexpr std::string_view column_parts =
#include "device/columns.cl.inc"
    ;

bool is_barrier(std::string_view name, CtrlKind kind) {
    const bool native = name == "barrier" || name.starts_with("work_group_") ||
                        name.starts_with("sub_group_") || name.starts_with("async_work_group_");
    return (kind != CTRL_KIND_GENERIC && name == "ctrl_barrier") ||
           (kind == CTRL_KIND_OPENCLGPU && native);
}

bool tells_grid(std::string_view name) {
    return name.starts_with("get_global_") || name == "get_group_id" || name == "get_num_groups";
}

std::size_t words_of(const CtrlParameter &parameter) {
    return parameter.role == CTRL_ROLE_INVAL ? (parameter.type.size + 7) / 8
                                             : std::size_t{CTRL_TILE_WORDS};
}

// Sums of floats keep their accuracy as doubles, and sums of integers wrap as their own type does.
std::string_view total_type(const CtrlParameter &parameter) {
    if (parameter.type.type_class == CTRL_CLASS_REAL)
        return "CtrlReal";
    const bool is_signed = parameter.type.type_class == CTRL_CLASS_SIGNED;
    return is_signed && parameter.role != CTRL_ROLE_REDUCE_SUM ? "long" : "ulong";
}

std::string identity(const CtrlParameter &parameter) {
    const bool least = parameter.role == CTRL_ROLE_REDUCE_MIN;
    if (parameter.role == CTRL_ROLE_REDUCE_SUM)
        return "0";
    if (parameter.type.type_class == CTRL_CLASS_REAL)
        return least ? "INFINITY" : "-INFINITY";
    const bool is_signed = parameter.type.type_class == CTRL_CLASS_SIGNED;
    const std::uint64_t highest = ~std::uint64_t{} >> (64 - 8 * parameter.type.size + is_signed);
    return least ? fmt::format("{}UL", highest) : is_signed ? fmt::format("~{}L", highest) : "0";
}

} // namespace

KernelSource::KernelSource(const CtrlPrototype &prototype, const CtrlImplementation &implementation,
                           const DeviceLimits &limits)
    : name_(prototype.name), kind_(implementation.kind), parameters_(parameters_of(prototype)),
      fixed_group_(common::fixed_work_group(prototype, limits.group_threads)),
      translation_(translate(prototype, implementation, limits.has_doubles)),
      first_words_{CTRL_SPACE_WORDS},
      has_barriers_(std::ranges::any_of(
          translation_.names, [&](const std::string &name) { return is_barrier(name, kind_); })),
      sight_{.group = kind_ != CTRL_KIND_GENERIC,
             .grid = kind_ == CTRL_KIND_OPENCLGPU &&
                     std::ranges::any_of(translation_.names, tells_grid),
             .whole_tiles = has_barriers_ && translation_.takes_addresses} {
    std::size_t buffers = 1;
    for (const CtrlParameter &parameter : parameters_) {
        first_words_.push_back(words() + words_of(parameter));
        reductions_ += is_reduction(parameter.role);
        buffers += parameter.role != CTRL_ROLE_INVAL;
    }
    words_in_buffer_ = (words() + buffers) * 8 > limits.argument_bytes;
    // A body with a loop of its own gains nothing, and may be slower.
    loops_ = limits.prefers_loops && kind_ == CTRL_KIND_GENERIC && reductions_ == 0 &&
             !fixed_group_ && !translation_.names.contains("for") &&
             !translation_.names.contains("while");

    // Drivers make symbols and files of the name.
    std::erase_if(name_, [](unsigned char c) { return c >= 0x80 || c == '$'; });
    name_.resize(std::min<std::size_t>(name_.size(), 48));
}

common::Variant KernelSource::likely_variant() const {
    return {.rank = std::max(translation_.likely_rank,
                             fixed_group_ ? common::rank_of(*fixed_group_) : 1)};
}

std::string KernelSource::settings(const common::Variant &variant, bool bounded) const {
    std::string text;
    const auto define = [&](std::string_view name, std::int64_t value) {
        text += fmt::format("#define CTRL_{} {}\n", name, value);
    };
    define("RANK", variant.rank);
    define("DENSE", variant.dense);
    define("NARROW", variant.narrow);
    define("BOUNDED", bounded);
    define("TAKES_ADDRESSES", takes_addresses());
    define("WORD_TOTAL", static_cast<std::int64_t>(words()));
    define("WORDS_IN_BUFFER", words_in_buffer_);
    define("FLAT_BLOCK", fixed_group_ && common::needs_flat_block(*fixed_group_, variant.rank));
    for (int d = 0; fixed_group_ && d < 3; d++)
        define(fmt::format("GROUP_{}", d), (*fixed_group_)[d]);
    return text;
}

// Only what no thread writes is restricted: threads may pass data to each other through the rest.
std::string KernelSource::head(const std::string &name, bool distinct, bool bounded) const {
    std::string text = fmt::format("void {}(CTRL_TAKE_WORDS", name);
    for (std::size_t i = 0; i < parameters_.size(); i++)
        if (const CtrlRole role = parameters_[i].role; role != CTRL_ROLE_INVAL)
            text += fmt::format(", __global char *{}ctrl_buffer_{}",
                                distinct && role == CTRL_ROLE_IN ? "restrict " : "", i);
    text += bounded || reductions_ > 0 ? ", __global char *ctrl_scratch) {\n" : ") {\n";
    if (reductions_ > 0)
        text += fmt::format("__local ulong ctrl_room[{}];\n",
                            std::max<std::int64_t>(fixed_group_ ? common::volume(*fixed_group_) : 0,
                                                   common::default_group_threads));
    return text + for_reductions("{wide} ctrl_total_{i} = {identity};\n");
}

// A value travels as bytes, since a kernel's argument may hold no bool, enum or size_t.
std::string KernelSource::define_parameter(std::size_t index) const {
    const auto &[type, name] = translation_.parameters[index];
    const CtrlParameter &parameter = parameters_[index];
    const std::size_t at = first_word(index);
    if (is_reduction(parameter.role))
        return fmt::format("CtrlElement_{0} ctrl_partial_{2} = {5};\n"
                           "{0} {1} = CTRL_PARTIAL(ctrl_partial_{2}, {3}, {4});\n",
                           type, name, index, at, int{parameter.role}, identity(parameter));
    if (parameter.role != CTRL_ROLE_INVAL)
        return fmt::format("{0} {1} = CTRL_TILE({0}, ctrl_buffer_{2}, {3}, {4});\n", type, name,
                           index, at, int{parameter.role});
    std::string words;
    for (std::size_t word = at; word < first_word(index + 1); word++)
        words += fmt::format("CTRL_WORD({}), ", word);
    return fmt::format(
        "const union {{ long words[{3}]; {0} value; }} ctrl_value_{2} = {{{{{4}}}}};\n"
        "{0} {1} = ctrl_value_{2}.value;\n",
        type, name, index, words_of(parameter), words);
}

std::string KernelSource::for_reductions(std::string_view pattern) const {
    std::string text;
    for (std::size_t i = 0, row = 0; i < parameters_.size(); i++)
        if (const CtrlParameter &parameter = parameters_[i]; is_reduction(parameter.role))
            text += fmt::format(
                fmt::runtime(pattern), fmt::arg("i", i), fmt::arg("row", row++),
                fmt::arg("wide", total_type(parameter)), fmt::arg("role", int{parameter.role}),
                fmt::arg("identity", identity(parameter)),
                fmt::arg("tile", translation_.parameters[i].type), fmt::arg("at", first_word(i)));
    return text;
}

std::string KernelSource::main_kernel(bool distinct, bool bounded) const {
    std::string text = head(main_name(), distinct, bounded);
    text += spans()  ? "const CtrlOffset ctrl_span = CTRL_NUMBER(CTRL_WORD_SPAN);\n"
                       "for (CtrlOffset ctrl_turn = 0; ctrl_turn < ctrl_span; ctrl_turn++) {\n"
                       "CTRL_FIND_THREAD(ctrl_span, ctrl_turn)\n"
            : loops_ ? "CTRL_FOR_COLUMNS {\nCTRL_FIND_COLUMN\n"
                     : "CTRL_FIND_THREAD(1, 0)\n";
    if (sight_.group)
        text += "CTRL_FIND_GROUP\n";
    for (std::size_t i = 0; i < parameters_.size(); i++)
        text += define_parameter(i);
    if (!has_barriers_)
        text += "if (!ctrl_inside) goto ctrl_done;\n";
    text += translation_.line + translation_.body + "\n#line 1 \"entry.cl\"\n";
    text += for_reductions("if (ctrl_inside) ctrl_total_{i} = "
                           "ctrl_combine_{wide}({role}, ctrl_total_{i}, ctrl_partial_{i});\n");
    if (spans() || loops_)
        text += "}\n";
    return text + for_reductions("CTRL_STORE_BLOCK({wide}, {role}, ctrl_total_{i}, {row})\n") +
           "}\n";
}

std::string KernelSource::text(const common::Variant &variant, bool bounded) const {
    std::string text = settings(variant, bounded) + translation_.declarations;
    text.append("#line 1 \"entry.cl\"\n").append(entry_parts);
    if (reductions_ > 0)
        text.append(reduction_parts);
    if (loops_)
        text.append(column_parts);

    text += "__kernel ";
    if (fixed_group_) {
        const Ctrl_Thread space{variant.rank, {1, 1, 1}};
        const common::Axes block = common::Geometry(space, *fixed_group_, false).block();
        text += fmt::format("__attribute__((reqd_work_group_size({}, {}, {}))) ", block[0],
                            block[1], block[2]);
    }
    text += main_kernel(variant.distinct, bounded);
    if (reductions_ > 0)
        text += "__kernel " + head(results_name(), false, bounded) +
                for_reductions("CTRL_STORE_RESULT({wide}, {role}, ctrl_total_{i}, {row}, "
                               "CTRL_DATA({tile}, ctrl_buffer_{i}, {at}))\n") +
                "}\n";
    return text;
}

} // namespace ctrl::opencl
