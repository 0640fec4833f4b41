#include "fpga/builder/toolchain.hpp"

#include "fpga/compiler/entry.hpp"
#include "fpga/compiler/host_cpu.hpp"
#include "fpga/format/error.hpp"

namespace ctrl::fpga {
namespace {

Command operator+(Command command, const Command &more) {
    command.insert(command.end(), more.begin(), more.end());
    return command;
}

// The commands run in another folder.
std::string program(const BuildOptions &options, const char *usual) {
    if (options.compiler.find('/') != std::string::npos)
        return std::filesystem::absolute(options.compiler);
    return options.compiler.empty() ? usual : options.compiler;
}

bool names_banks(const Unit &unit) {
    for (const KernelRecord &kernel : unit.design.manifest.kernels)
        for (const ParameterRecord &parameter : kernel.parameters)
            if (parameter.bank >= 0)
                return true;
    return false;
}

Command aoc_flags(const Unit &unit, Flavour flavour, const BuildOptions &options) {
    Command flags;
    if (flavour == Flavour::emulation)
        flags.emplace_back("-march=emulator");
    if (!options.board.empty())
        flags.push_back("-board=" + options.board);
    if (flavour == Flavour::profiling)
        flags.emplace_back("-profile");
    // Interleaved memory has no banks to choose from.
    if (options.no_interleaving || names_banks(unit))
        flags.emplace_back("-no-interleaving=default");
    if (options.const_cache_bytes != 0)
        flags.push_back(fmt::format("-const-cache-bytes={}", options.const_cache_bytes));
    if (options.fp_relaxed)
        flags.emplace_back("-fp-relaxed");
    return flags + options.flags;
}

Command vitis_flags(Flavour flavour, const BuildOptions &options) {
    if (options.board.empty())
        refuse("v++ needs a platform: give --board");
    if (options.no_interleaving || options.const_cache_bytes != 0 || options.fp_relaxed)
        refuse("--no-interleaving, --const-cache-bytes and --fp-relaxed are aoc's: give v++ its "
               "own with --flag");
    return Command{"-t", flavour == Flavour::emulation ? "hw_emu" : "hw", "--platform",
                   options.board} +
           options.flags;
}

Command vitis_links(const Unit &unit, Flavour flavour) {
    Command links;
    const std::vector<KernelRecord> &records = unit.design.manifest.kernels;
    for (std::size_t i = 0; i < unit.entries.size(); i++) {
        const std::string &entry = unit.entries[i];
        const int units = records.empty() ? unit.pipeline.units : records[i].pipeline.units;
        links = links + Command{"--connectivity.nk", fmt::format("{}:{}", entry, units)};
        for (int number = 1; !records.empty() && number <= units; number++)
            for (const ParameterRecord &parameter : records[i].parameters)
                if (parameter.bank >= 0)
                    links = links + Command{"--connectivity.sp",
                                            fmt::format("{}_{}.{}:DDR[{}]", entry, number,
                                                        argument_name(parameter), parameter.bank)};
    }
    return flavour == Flavour::profiling
               ? links + Command{"--profile.data", "all:all:all", "--profile.exec", "all:all"}
               : links;
}

} // namespace

Recipe recipe_for(const Unit &unit, const BinaryName &name, const BuildOptions &options,
                  const std::vector<std::string> &includes) {
    Recipe recipe;
    recipe.source = "kernels.cl";
    recipe.output = name.vendor == Vendor::amd ? "kernels.xclbin" : "kernels.aocx";
    Command folders;
    for (const std::string &folder : includes)
        folders.push_back("-I" + std::filesystem::absolute(folder).string());
    const Command files{recipe.source, "-o", recipe.output};

    if (name.vendor == Vendor::amd) {
        const Command flags = vitis_flags(name.flavour, options),
                      links = vitis_links(unit, name.flavour);
        Command objects;
        for (const std::string &entry : unit.entries) {
            objects.push_back(entry + ".xo");
            recipe.commands.push_back(Command{program(options, "v++"), "-c"} + flags + folders +
                                      Command{"-k", entry, recipe.source, "-o", objects.back()});
        }
        recipe.commands.push_back(Command{program(options, "v++"), "-l"} + flags + links + objects +
                                  Command{"-o", recipe.output});
        recipe.settings = to_string(flags + links);
    } else if (name.flavour == Flavour::emulation && options.compiler.empty() &&
               !is_on_path("aoc")) {
        recipe.own_emulator = true;
        const Command quiet = options.optional ? Command{"--optional"} : Command{};
        recipe.commands = {Command{installed(CTRL_BIN_TO_EMULATOR_COMPILER)} + files + quiet +
                           folders};
    } else {
        const Command flags = aoc_flags(unit, name.flavour, options);
        recipe.commands = {Command{program(options, "aoc")} + flags + folders + files};
        recipe.settings = to_string(flags);
    }
    if (name.flavour == Flavour::emulation && name.vendor == Vendor::intel)
        recipe.settings += host_cpu();
    return recipe;
}

} // namespace ctrl::fpga
