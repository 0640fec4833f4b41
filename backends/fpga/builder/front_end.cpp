#include "fpga/builder/front_end.hpp"

#include "common/tokens.hpp"
#include "fpga/format/binary.hpp"
#include "fpga/format/error.hpp"
#include "support/setting.hpp"

#include <ctrl/detail/fpga_export.h>

#include <dlfcn.h>

#include <algorithm>
#include <sstream>

namespace ctrl::fpga {
namespace {

namespace fs = std::filesystem;

bool is_cplusplus(const fs::path &source) {
    return common::is_one_of(source.extension().native(), {".cpp", ".cc", ".cxx", ".C"});
}

bool is_kernel_file(const fs::path &source, const std::string &text) {
    if (source.extension() == ".cl")
        return true;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);)
        if (common::matches(common::tokenize(line), 0, {"#", "define", "CTRL_FPGA_KERNEL_FILE"}))
            return true;
    return false;
}

// What a kernel file may test, to fit itself to the variant being built.
std::vector<std::string> macros_for(const Tuning &tuning) {
    std::vector<std::string> macros{tuning.vendor == Vendor::amd ? "CTRL_FPGA_AMD=1"
                                                                 : "CTRL_FPGA_INTEL=1"};
    if (tuning.lanes)
        macros.push_back(fmt::format("CTRL_SIMD={}", *tuning.lanes));
    if (tuning.units)
        macros.push_back(fmt::format("CTRL_CU={}", *tuning.units));
    for (std::size_t axis = 0; tuning.group && axis < 3; axis++)
        macros.push_back(fmt::format("CTRL_GROUP_{}={}", "XYZ"[axis], (*tuning.group)[axis]));
    return macros;
}

// The files after the colon of a rule that `cc -M` has written.
std::vector<std::string> prerequisites(std::string_view rule) {
    std::vector<std::string> files(1);
    for (std::size_t i = rule.find(':') + 1; i < rule.size(); i++) {
        const std::string_view pair = rule.substr(i, 2);
        if (common::is_one_of(pair, {"\\ ", "\\#", "$$"}))
            files.back() += rule[++i];
        else if (rule[i] == ' ' || rule[i] == '\n' || pair == "\\\n")
            files.emplace_back();
        else
            files.back() += rule[i];
    }
    return files;
}

// The text with no comments and no blanks, but for those in quotes.
std::string squeezed(std::string_view text) {
    std::string result;
    char quote = 0;
    for (std::size_t i = 0; i < text.size(); i++) {
        const std::string_view pair = text.substr(i, 2);
        if (quote != 0) {
            if (text[i] == quote || text[i] == '\n')
                quote = 0;
            result += text[i] == '\\' ? text.substr(i++, 2) : text.substr(i, 1);
        } else if (pair == "//") {
            i = std::min(text.find('\n', i), text.size());
        } else if (pair == "/*") {
            i = std::min(text.find("*/", i + 2), text.size()) + 1;
        } else if (text[i] > ' ' && text[i] <= '~') {
            quote = text[i] == '"' || text[i] == '\'' ? text[i] : '\0';
            result += text[i];
        }
    }
    return result;
}

// Only a native file's own attribute widens its circuit, and a name must not claim more.
void check_attribute(const std::string &text, std::string_view option, int count,
                     std::string_view attribute, std::string_view macro) {
    if (count > 1 && text.find(macro) == std::string::npos &&
        text.find(fmt::format("{}({})", attribute, count)) == std::string::npos)
        refuse("{} {} would change only the binary's name: give the kernel __attribute__(({}({})))",
               option, count, attribute, macro);
}

} // namespace

// The -D macros and the files of a rule of `cc -M`, but for libctrl's own, squeezed.
std::string FrontEnd::users_text(const fs::path &rule) const {
    const std::string ours = installed(CTRL_BIN_TO_INCLUDE) / "ctrl" / "";
    std::string text;
    for (const std::string &macro : options_.defines)
        text += macro + '\n';
    for (const std::string &file : prerequisites(read_file(rule)))
        if (fs::is_regular_file(file) && !file.starts_with(ours))
            text += squeezed(read_file(file));
    return text;
}

void FrontEnd::Unload::operator()(void *library) const {
    dlclose(library);
}

FrontEnd::FrontEnd(const fs::path &source, const BuildOptions &options)
    : source_(source.native().starts_with('-') ? "." / source : source), options_(options),
      text_(read_file(source)) {
    if (text_.starts_with("\xef\xbb\xbf"))
        text_.erase(0, 3);
    if (!options.native && !is_kernel_file(source, text_))
        load_generic();
    else if (!options.native && !options.kernels.empty())
        refuse("--kernel picks among GENERIC kernels, but a kernel file becomes one binary");
}

// As for make, CC may be a launcher or hold options.
Command FrontEnd::host_compiler(bool cplusplus) const {
    std::istringstream words(setting_of(cplusplus ? "CXX" : "CC"));
    Command command{std::istream_iterator<std::string>(words), {}};
    if (command.empty())
        command.emplace_back(cplusplus ? "c++" : "cc");
    for (const std::string &folder : options_.includes)
        command.push_back("-I" + fs::absolute(folder).string());
    command.push_back("-I" + installed(CTRL_BIN_TO_INCLUDE).string());
    for (const std::string &macro : options_.defines)
        command.push_back("-D" + macro);
    return command;
}

// The library keeps only our constructors and what they reach, so none of the user's code runs, and
// what it needs from other files does not matter.
void FrontEnd::load_generic() {
    const fs::path script = scratch_.path() / "only-ours.ld",
                   library = scratch_.path() / "kernels.so";
    // Ours have priority 101, which gcc pads and clang does not.
    write_file(script, {"SECTIONS { .init_array : { KEEP(*(.init_array.00101 .init_array.101)) }\n"
                        "/DISCARD/ : { *(.init_array* .fini_array* .ctors* .dtors*) }\n"
                        "} INSERT AFTER .data;\n"});
    Command command = host_compiler(is_cplusplus(source_));
    if (is_cplusplus(source_))
        command.emplace_back("-std=c++20");
    command.insert(command.end(), {"-DCTRL_FPGA_EXPORT", "-w", "-shared", "-fPIC",
                                   "-fvisibility=hidden", "-ffunction-sections", "-fdata-sections",
                                   "-Wl,--gc-sections", "-T", script, source_, "-o", library});
    run_or_fail(command);

    library_.reset(dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL));
    if (!library_)
        refuse("cannot read its kernels: {}", dlerror());
    const auto *list =
        static_cast<const CtrlExportedKernel **>(dlsym(library_.get(), "ctrl_exported_kernels"));
    std::vector<std::string> absent = options_.kernels;
    for (const CtrlExportedKernel *kernel = list ? *list : nullptr; kernel; kernel = kernel->next)
        if (std::erase(absent, kernel->prototype->name) > 0 || options_.kernels.empty())
            generic_.push_back({kernel->prototype, kernel->implementation});
    if (!absent.empty())
        refuse("it has no GENERIC kernel '{}'", absent.front());
    if (generic_.empty())
        refuse("it has no GENERIC kernel, and does not begin #define CTRL_FPGA_KERNEL_FILE");
    std::ranges::sort(generic_, {},
                      [](const GenericKernel &kernel) { return kernel.implementation->order; });
}

// A binary of several kernels is named for its widest.
Unit FrontEnd::describe(Design design) const {
    Unit unit;
    for (const KernelRecord &kernel : design.manifest.kernels) {
        const auto breadth = [](const Pipeline &pipeline) {
            return std::pair(!pipeline.task, pipeline.width());
        };
        if (unit.entries.empty() || breadth(kernel.pipeline) > breadth(unit.pipeline))
            unit.pipeline = kernel.pipeline;
        unit.entries.push_back(kernel.entry);
    }
    unit.stem = !options_.name.empty()     ? options_.name
                : unit.entries.size() == 1 ? design.manifest.kernels.front().name
                                           : source_.stem().string();
    unit.design = std::move(design);
    return unit;
}

Unit FrontEnd::kernel_file(const Tuning &tuning) {
    // A header of types may include these, whose content the device's prelude has.
    for (const char *header :
         {"float.h", "limits.h", "math.h", "stdbool.h", "stddef.h", "stdint.h", "stdlib.h"})
        write_file(scratch_.path() / header, {});
    const fs::path output = scratch_.path() / "kernels.i", rule = scratch_.path() / "kernels.d";
    Command command = host_compiler(false);
    for (const std::string &macro : macros_for(tuning))
        command.push_back("-D" + macro);
    command.insert(command.end(), {"-E",
                                   "-dD",
                                   "-undef",
                                   "-nostdinc",
                                   "-isystem",
                                   scratch_.path(),
                                   "-D__OPENCL_VERSION__=120",
                                   "-DCTRL_FPGA_BUILD",
                                   "-DCTRL_FPGA_KERNEL_FILE=",
                                   "-include",
                                   "ctrl/ctrl.h",
                                   "-x",
                                   "c",
                                   source_,
                                   "-o",
                                   output,
                                   "-MMD",
                                   "-MT",
                                   "binary",
                                   "-MF",
                                   rule});
    run_or_fail(command);

    Unit unit = describe(design_kernel_file(read_file(output), tuning));
    unit.source_digest = digest(users_text(rule));
    if (unit.pipeline.task && (tuning.lanes.value_or(1) != 1 || tuning.group))
        refuse("its kernels are TASKs, which cannot have SIMD lanes or a work-group");
    if (tuning.task && !unit.pipeline.task)
        refuse("--task is for GENERIC and native kernels: here PIPELINE decides");
    return unit;
}

// The vendor's compiler preprocesses it, since it may use that compiler's macros and headers.
Unit FrontEnd::native_file(const Tuning &tuning) {
    Unit unit;
    unit.stem = options_.name.empty() ? source_.stem().string() : options_.name;
    unit.pipeline = {tuning.task, tuning.lanes.value_or(1), tuning.group.value_or(Axes{}),
                     tuning.units.value_or(1)};
    check(unit.pipeline);
    unit.entries = options_.kernels.empty() ? std::vector{unit.stem} : options_.kernels;

    const fs::path rule = scratch_.path() / "kernels.d";
    Command command = host_compiler(false);
    std::vector<std::string> macros = macros_for(tuning);
    for (const std::string &macro : macros)
        command.push_back("-D" + macro);
    command.insert(command.end(),
                   {"-M", "-MG", "-MT", "binary", "-MF", rule, "-nostdinc", "-x", "c", source_});
    run_or_fail(command);
    for (const std::string &file : prerequisites(read_file(rule)))
        if (fs::is_regular_file(file))
            unit.native_text += read_file(file);

    const std::string text = users_text(rule);
    unit.source_digest = digest(text);
    check_attribute(text, "--simd", unit.pipeline.lanes, "num_simd_work_items", "CTRL_SIMD");
    if (tuning.vendor == Vendor::intel)
        check_attribute(text, "--cu", unit.pipeline.units, "num_compute_units", "CTRL_CU");

    macros.insert(macros.end(), options_.defines.begin(), options_.defines.end());
    for (std::string &macro : macros) {
        const std::size_t sign = macro.find('=');
        unit.design.source += fmt::format(
            "#define {}\n", sign == std::string::npos ? macro + " 1" : macro.replace(sign, 1, " "));
    }
    unit.native_text += unit.design.source;
    unit.design.source += fmt::format("#line 1 {}\n{}\n", common::quote(source_.native()), text_);
    return unit;
}

std::vector<Unit> FrontEnd::units(const Tuning &tuning) {
    if (options_.native)
        return {native_file(tuning)};
    if (generic_.empty())
        return {kernel_file(tuning)};
    if (!options_.name.empty())
        return {describe(design_generic(generic_, tuning))};
    std::vector<Unit> each;
    each.reserve(generic_.size());
    for (const GenericKernel &kernel : generic_)
        each.push_back(describe(design_generic({&kernel, 1}, tuning)));
    return each;
}

} // namespace ctrl::fpga
