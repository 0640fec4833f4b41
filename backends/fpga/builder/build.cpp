// ctrl fpga build
#include "common/tokens.hpp"
#include "fpga/builder/stale.hpp"
#include "fpga/builder/toolchain.hpp"
#include "fpga/format/binary.hpp"
#include "fpga/format/error.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>
#include <charconv>
#include <set>
#include <sstream>

namespace ctrl::fpga {
namespace {

namespace fs = std::filesystem;

Vendor parse_vendor(const std::string &text) {
    const std::string name = boost::to_lower_copy(text, std::locale::classic());
    if (!common::is_one_of(name, {"intel", "altera", "amd", "xilinx"}))
        refuse("'{}' is not a vendor: give intel or amd", text);
    return name == "amd" || name == "xilinx" ? Vendor::amd : Vendor::intel;
}

Flavour flavour_of(const BuildOptions &options) {
    return options.emulation   ? Flavour::emulation
           : options.profiling ? Flavour::profiling
           : options.hardware  ? Flavour::hardware
                               : default_flavour();
}

std::pair<std::string, int> parse_bank(std::string_view text) {
    const std::size_t sign = text.find('=');
    int bank = -1;
    if (sign == std::string_view::npos ||
        std::from_chars(text.begin() + sign + 1, text.end(), bank).ptr != text.end() || bank < 0)
        refuse("'{}' is not a tile's bank: write it as a=0", text);
    return {std::string(text.substr(0, sign)), bank};
}

// Every pair of lanes and compute units. All are checked before hours go into the first.
std::vector<Tuning> sweep(const BuildOptions &options) {
    Tuning base;
    base.vendor = parse_vendor(options.vendor);
    base.task = options.task;
    base.dense = options.dense;
    base.exact = options.exact;
    base.wide = options.wide;
    if (!options.group.empty())
        base.group = parse_group(options.group);
    for (const std::string &bank : options.banks)
        base.banks.insert(parse_bank(bank));
    if (base.task && (!options.simd.empty() || base.group))
        refuse("a TASK is a single work-item, so it cannot have SIMD lanes or a work-group");

    const auto choices = [](const std::vector<int> &given) {
        return given.empty() ? std::vector<std::optional<int>>(1)
                             : std::vector<std::optional<int>>(given.begin(), given.end());
    };
    std::vector<Tuning> tunings;
    for (const std::optional<int> lanes : choices(options.simd)) {
        for (const std::optional<int> units : choices(options.cu)) {
            check(
                {false, lanes.value_or(1), base.group.value_or(Axes{16, 1, 1}), units.value_or(1)});
            base.lanes = lanes;
            base.units = units;
            tunings.push_back(base);
        }
    }
    return tunings;
}

// Blanks and line numbers do not change a circuit.
std::string essence(const std::string &source) {
    std::string text;
    std::istringstream lines(source);
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("#line ") || line.starts_with("//"))
            continue;
        if (line.starts_with('#')) {
            text += line + '\n';
            continue;
        }
        for (const common::Token &token : common::tokenize(line)) {
            const bool joins = token.kind == common::Token::Kind::symbol && token.space.empty() &&
                               !text.empty() && std::strchr("+-<>&|=", text.back());
            text.append(joins ? "" : " ").append(token.text);
        }
    }
    return text;
}

struct Job {
    fs::path file, folder;
    Unit unit;
    Recipe recipe;
};

Job plan(Unit unit, const fs::path &source, Vendor vendor, const BuildOptions &options) {
    const BinaryName name{unit.stem, unit.pipeline, flavour_of(options), options.native, vendor};
    const std::string file_name = to_string(name);
    if (unit.stem.find('/') != std::string::npos || parse_name(file_name) != name)
        refuse("'{}' cannot begin a binary's name, which would then be misread: give --name",
               unit.stem);
    std::vector<std::string> includes;
    if (options.native) {
        includes = options.includes;
        includes.insert(includes.begin(), fs::absolute(source).parent_path());
    }
    Recipe recipe = recipe_for(unit, name, options, includes);
    Manifest &manifest = unit.design.manifest;
    manifest.key = digest(to_json(manifest) + recipe.settings +
                          (options.native ? unit.native_text : essence(unit.design.source)));
    // It is no part of the key: a macro that nothing uses must not cost a build.
    manifest.source = unit.source_digest;
    const fs::path work =
        options.work.empty() ? fs::path(options.output) / "ctrl-fpga-work" : fs::path(options.work);
    return {fs::path(options.output) / file_name, work / file_name.substr(0, file_name.rfind('.')),
            std::move(unit), std::move(recipe)};
}

std::vector<Job> plan_all(const BuildOptions &options) {
    for (const std::string &macro : options.defines)
        if (macro.empty() || macro.find_first_of("\r\n") != std::string::npos)
            refuse("a -D macro must be one line of text");
    for (const auto &[option, text] : {std::pair{"--name", options.name},
                                       {"--output", options.output},
                                       {"--work", options.work}})
        if (std::ranges::any_of(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }))
            refuse("{} has a control character, such as a tab or a line end", option);
    const std::vector<Tuning> tunings = sweep(options);
    std::vector<Job> jobs;
    std::set<std::string> tiles;
    for (const std::string &source : options.sources) {
        FrontEnd front_end(source, options);
        for (const Tuning &tuning : tunings) {
            for (Unit &unit : front_end.units(tuning)) {
                for (const KernelRecord &kernel : unit.design.manifest.kernels)
                    for (const ParameterRecord &parameter : kernel.parameters)
                        if (parameter.tile)
                            tiles.insert(parameter.name);
                Job job = plan(std::move(unit), source, tuning.vendor, options);
                const auto twin = std::ranges::find(jobs, job.file, &Job::file);
                if (twin == jobs.end())
                    jobs.push_back(std::move(job));
                else if (twin->unit.design.manifest.key != job.unit.design.manifest.key)
                    refuse("two different binaries would be named {}", job.file.string());
            }
        }
    }
    for (const auto &[tile, bank] : tunings.front().banks)
        if (!tiles.contains(tile))
            refuse("--bank names '{}', which is no tile of these kernels", tile);
    return jobs;
}

bool is_up_to_date(const Job &job) {
    try {
        const Binary binary = Binary::open(job.file);
        binary.verify();
        return binary.manifest && binary.manifest->key == job.unit.design.manifest.key;
    } catch (const Error &) {
        return false;
    }
}

void emit(const Job &job) {
    fs::create_directories(job.folder);
    write_file(job.folder / job.recipe.source, {job.unit.design.source});
}

// False if the emulator is absent, and may be.
bool compile(const Job &job, const BuildOptions &options) {
    emit(job);
    fs::remove(job.folder / job.recipe.output);
    for (const Command &command : job.recipe.commands) {
        const int status = run(command, job.folder);
        if (status == no_emulator_status && job.recipe.own_emulator && options.optional)
            return false;
        if (status != 0)
            refuse("in {}, this failed with status {}: {}", job.folder.string(), status,
                   to_string(command));
    }
    return true;
}

// The compiler's own file stays where it is, so a failure here costs no hours.
void seal(const Job &job, const fs::path &compiled) {
    const std::string bytes = read_file(compiled, UINTMAX_MAX);
    const std::string tail = seal_for(bytes, to_json(job.unit.design.manifest));
    within(compiled.string(), [&] { Binary::hold(bytes + tail).verify(); });
    fs::create_directories(job.file.parent_path());
    write_file(job.file, {bytes, tail});
}

// Whether the binary now stands.
bool make(const Job &job, const BuildOptions &options) {
    const std::string file = job.file;
    if (!options.force && !options.emit && options.seal.empty() && is_up_to_date(job)) {
        fmt::print("{}{} is up to date\n", options.dry_run ? "# " : "", file);
        return true;
    }
    if (options.dry_run || options.emit) {
        if (!options.dry_run)
            emit(job);
        fmt::print("# {}\n{}\n", file,
                   to_string({"cd", fs::absolute(job.folder).lexically_normal()}));
        for (const Command &command : job.recipe.commands)
            fmt::print("{}\n", to_string(command));
        return false;
    }
    if (options.seal.empty() && !compile(job, options)) {
        fmt::print("{} is left out: Intel's emulator is not installed\n", file);
        return false;
    }
    seal(job, options.seal.empty() ? job.folder / job.recipe.output : fs::path(options.seal));
    fmt::print("{} is built\n", file);
    return true;
}

// Only what was built in the same work folder is retired: the rest is another command's.
void report_stale(const std::vector<const Job *> &made, bool retires) {
    std::set<fs::path> seen;
    for (const Job *job : made)
        seen.insert(job->file);
    for (const Job *job : made) {
        for (const fs::path &file : stale_variants(job->file, job->unit.design.manifest)) {
            if (!seen.insert(file).second)
                continue;
            if (retires && fs::exists(job->folder.parent_path() / file.stem()))
                fmt::print("{} is from an earlier source, and is set aside\n",
                           retire(file).string());
            else
                fmt::print(stderr,
                           "ctrl: warning: {} is from a different source than {}, and may run in "
                           "its place: rebuild it, or move it away\n",
                           file.string(), job->file.filename().string());
        }
    }
}

} // namespace

void build(const BuildOptions &options) {
    const std::vector<Job> jobs = plan_all(options);
    if (!options.seal.empty() && jobs.size() != 1)
        refuse("--seal takes one compiled file, and these options describe {} binaries",
               jobs.size());
    std::string list;
    std::vector<const Job *> made;
    for (const Job &job : jobs) {
        if (make(job, options)) {
            list += fs::absolute(job.file).string() + '\n';
            made.push_back(&job);
        }
    }
    report_stale(made, options.retire && !options.dry_run);
    if (!options.list.empty() && !options.dry_run)
        write_file(options.list, {list});
}

} // namespace ctrl::fpga
