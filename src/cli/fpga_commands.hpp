// The grammar of `ctrl fpga build` and `ctrl inspect`, which main.cpp alone includes.
#pragma once

#include "inspect.hpp"

#include "fpga/builder/options.hpp"

#include <CLI/CLI.hpp>

namespace ctrl::cli {

inline void add_inspect(CLI::App &app) {
    CLI::App *command = app.add_subcommand(
        "inspect", "List the board, kernels, arguments and compute units of an FPGA binary");
    const CLI::Option *file =
        command->add_option("FILE")->description("An aocx or xclbin")->required();
    CLI::Option *json = command->add_flag("--json")->description("Print a JSON object");
    CLI::Option *describe = command->add_flag("--describe")
                                ->description("Draft a description, for a file beside the binary")
                                ->excludes(json);
    const auto kernel = std::make_shared<std::string>();
    command->add_option("--kernel", *kernel, "The kernel to describe, if there are several")
        ->needs(describe);
    command->callback([=] {
        if (describe->as<bool>())
            draft_description(file->as<std::string>(), *kernel);
        else
            inspect(file->as<std::string>(), json->as<bool>());
    });
}

inline void add_fpga(CLI::App &app) {
    CLI::App *command =
        app.add_subcommand("fpga", "Tools for FPGA kernels")
            ->require_subcommand(1)
            ->add_subcommand("build", "Compile kernels into aocx or xclbin binaries");
    const auto options = std::make_shared<fpga::BuildOptions>();
    fpga::BuildOptions &to = *options;
    const auto flag = [&](const char *name, bool &value, const std::string &text) {
        command->add_flag(name, value, text);
    };
    const auto text = [&](const char *name, std::string &value, const char *about) {
        command->add_option(name, value, about);
    };
    const auto each = [&](const char *name, auto &values, const char *about) {
        return command->add_option(name, values, about)->allow_extra_args(false);
    };

    command
        ->add_option("SOURCE", to.sources,
                     "FPGA kernel files, or C or C++ files with GENERIC kernels")
        ->required();
    text("-o,--output", to.output, "The folder for the binaries; by default this one");
    each("-I", to.includes, "A folder of headers");
    each("-D", to.defines, "A macro, as NAME or NAME=VALUE");
    each("--kernel", to.kernels, "Only these GENERIC kernels; or a native file's, for v++")
        ->delimiter(',');
    text("--name", to.name, "Put a file's kernels in one binary of this name");
    flag("--native", to.native, "The sources are plain OpenCL: make _Ref binaries");

    text("--vendor", to.vendor, "intel (the default) or amd");
    text("--board,--platform", to.board, "aoc's board or v++'s platform");
    flag("--hardware", to.hardware, "For the board");
    flag("--profiling", to.profiling, "For the board, with performance counters");
    flag("--emulation", to.emulation, "For the emulator; this wins over the other two");
    text("--compiler", to.compiler, "The program to run in the place of aoc or v++");

    each("--simd", to.simd, "SIMD lanes to sweep, as 1,2,4")->delimiter(',');
    each("--cu", to.cu, "Compute units to sweep, as 1,2")->delimiter(',');
    text("--group", to.group, "The work-group, as 16x16x1, X being the fastest");
    flag("--task", to.task, "Build GENERIC kernels as a single work-item; or name a native one so");
    each("--bank", to.banks, "A tile parameter's memory bank, as a=0")->delimiter(',');
    flag("--dense", to.dense, "Take only tiles whose innermost stride is 1");
    flag("--exact", to.exact, "Take only thread spaces that the work-group divides");
    flag("--wide", to.wide, "Index with 64 bits, for tiles above 2^31 elements");

    flag("--no-interleaving", to.no_interleaving, "aoc: keep the memory banks apart");
    command
        ->add_option("--const-cache-bytes", to.const_cache_bytes,
                     "aoc: the size of the constant cache")
        ->check(CLI::PositiveNumber);
    flag("--fp-relaxed", to.fp_relaxed, "aoc: let it reorder floating-point operations");
    each("--flag", to.flags, "Any other argument for aoc or v++, as --flag=-seed=3");

    flag("-n,--dry-run", to.dry_run, "Print the commands, and write nothing");
    flag("--emit", to.emit, "Write the OpenCL source, and print the commands");
    text("--seal", to.seal, "Make the binary from this output of those commands");
    flag("--force", to.force, "Build even what is up to date");
    flag("--optional", to.optional, "If Intel's emulator is absent, build nothing and succeed");
    flag("--retire", to.retire, "Set aside the variants that an earlier source has left");
    text("--work", to.work, "The folder for sources and reports; by default OUTPUT/ctrl-fpga-work");
    text("--list", to.list, "Write the binaries' paths to this file");
    command->callback([options] { fpga::build(*options); });
}

} // namespace ctrl::cli
