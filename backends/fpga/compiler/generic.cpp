// GENERIC kernels: the body that every device runs, inside an NDRange or a loop nest.
#include "common/work_group.hpp"
#include "fpga/compiler/entry.hpp"
#include "fpga/format/error.hpp"
#include "fpga/format/signature.hpp"
#include "opencl/c_library.hpp"
#include "opencl/translation.hpp"

#include <algorithm>

namespace ctrl::fpga {
namespace {

// One pipeline cannot share a reduction between work-items, so such a kernel is always a task.
void shape(KernelRecord &record, const CtrlWorkGroup *fixed, const Tuning &tuning) {
    Pipeline &pipeline = record.pipeline;
    pipeline.task =
        tuning.task || (fixed && fixed->task) || std::ranges::any_of(record.parameters, reduces);
    if (pipeline.task)
        return;
    if (tuning.group)
        record.rank = std::max(record.rank, common::rank_of(*tuning.group));
    if (fixed) {
        const Axes sizes{fixed->size[0], fixed->size[1], fixed->size[2]};
        record.rank = std::max(record.rank, common::rank_of(sizes));
        if (tuning.lanes || tuning.group)
            pipeline.group = mirrored(sizes, record.rank);
    } else if (tuning.lanes && !tuning.group) {
        pipeline.group = record.rank == 1 ? Axes{64, 1, 1} : Axes{16, 16, 1};
    }
}

// A sum of reals is gathered in blocks, and those in blocks again, so that it stays accurate.
std::string loop_nest(const Entry &entry, const std::string &thread,
                      const std::vector<Entry::Local> &locals) {
    std::string before, between, after;
    for (std::size_t i = 0; i < locals.size(); i++) {
        const ParameterRecord &parameter = entry.record().parameters[i];
        if (!reduces(parameter))
            continue;
        before += fmt::format("    CtrlElement_{} ctrl_partial_{} = {};\n", locals[i].type, i,
                              identity_of(parameter));
        std::string result = fmt::format("ctrl_partial_{}", i);
        if (parameter.role == CTRL_ROLE_REDUCE_SUM &&
            common::is_one_of(parameter.scalar, {"float", "double"})) {
            before += fmt::format("    {0} ctrl_block_{1} = 0, ctrl_total_{1} = 0;\n",
                                  parameter.scalar, i);
            between += fmt::format("    if (ctrl_turn % 256 == 0) ctrl_block_{0} += "
                                   "ctrl_partial_{0}, ctrl_partial_{0} = 0;\n"
                                   "    if (ctrl_turn % 65536 == 0) ctrl_total_{0} += "
                                   "ctrl_block_{0}, ctrl_block_{0} = 0;\n",
                                   i);
            result = fmt::format("ctrl_total_{0} + (ctrl_block_{0} + ctrl_partial_{0})", i);
        }
        after += fmt::format("    {} = {};\n", entry.first_element(i), result);
    }
    return fmt::format(
        "{}    uint ctrl_turn = 0;\n"
        "    for (CtrlOffset ctrl_x = ctrl_space.begin0; ctrl_x < ctrl_space.end0; ctrl_x++)\n"
        "    for (CtrlOffset ctrl_y = ctrl_space.begin1; ctrl_y < ctrl_space.end1; ctrl_y++)\n"
        "    for (CtrlOffset ctrl_z = ctrl_space.begin2; ctrl_z < ctrl_space.end2; ctrl_z++) {{\n"
        "    const CtrlIndex threadId = {{ctrl_x, ctrl_y, ctrl_z}};\n"
        "    {{\n{}    }}\n    ctrl_turn++;\n{}    }}\n{}",
        before, thread, between, after);
}

// Kernels of one file each bring the types and helpers that they need. A suffix keeps them apart.
std::pair<std::string, std::string> renaming(std::string_view declarations, std::size_t number) {
    common::Tokens tokens;
    while (!declarations.empty()) {
        const std::string_view line = declarations.substr(0, declarations.find('\n'));
        declarations.remove_prefix(std::min(line.size() + 1, declarations.size()));
        if (!line.starts_with('#'))
            std::ranges::move(common::tokenize(line), std::back_inserter(tokens));
    }
    common::Names names = common::declared_names(tokens);
    for (const common::Token &token : tokens)
        if (token.text.starts_with("HitTile_"))
            names.insert({token.text, "K" + token.text, "CtrlElement_" + token.text});

    std::string begin = "#undef CTRL_DEVICE_PARAMETERS\n", end;
    for (const std::string &name : names) {
        if (name.starts_with("CTRL_") || name.starts_with(opencl::library_prefix))
            continue;
        begin += fmt::format("#define {0} {0}_ctrl{1}\n", name, number);
        end += fmt::format("#undef {}\n", name);
    }
    return {begin, end};
}

void add_kernel(Design &design, const GenericKernel &kernel, const Tuning &tuning) {
    const opencl::Translation text =
        opencl::translate(*kernel.prototype, *kernel.implementation, /*has_doubles=*/true);
    std::string_view declarations = text.declarations;
    if (declarations.starts_with(opencl::prelude()))
        declarations.remove_prefix(opencl::prelude().size());

    KernelRecord record;
    record.name = kernel.prototype->name;
    record.generic = true;
    record.body = body_digest(kernel);
    record.rank = text.likely_rank;
    for (const CtrlParameter &parameter : parameters_of(*kernel.prototype))
        record.parameters.push_back(record_of(parameter));
    shape(record, kernel.prototype->work_group, tuning);
    std::vector<Entry::Local> locals;
    locals.reserve(text.parameters.size());
    for (const auto &[type, name] : text.parameters)
        locals.push_back({type, name});

    const Entry entry(std::move(record), locals, tuning, common::tokenize(text.body),
                      common::tokenize(declarations), text.takes_addresses);
    const std::string thread = fmt::format("{}{}{}\n", entry.locals(), text.line, text.body);
    const std::size_t number = design.manifest.kernels.size();
    const auto [begin, end] =
        number == 0 ? std::pair<std::string, std::string>{} : renaming(declarations, number);
    design.source += fmt::format(
        "{}{}\n{} {{\n{}{}}}\n{}", begin, declarations, entry.signature(), entry.indices(),
        entry.record().pipeline.task ? loop_nest(entry, thread, locals) : thread, end);
    design.manifest.kernels.push_back(entry.record());
}

} // namespace

Design design_generic(std::span<const GenericKernel> kernels, const Tuning &tuning) {
    // What is left of the host's guard in hit() would fill the log.
    Design design{source_head(tuning, false) +
                      "#pragma clang diagnostic ignored \"-Wconstant-logical-operand\"\n",
                  {}};
    for (const GenericKernel &kernel : kernels) {
        const CtrlSite site = kernel.implementation->site;
        within(fmt::format("{}:{}: kernel '{}'", site.file, site.line, kernel.prototype->name),
               [&] { add_kernel(design, kernel, tuning); });
    }
    return design;
}

} // namespace ctrl::fpga
