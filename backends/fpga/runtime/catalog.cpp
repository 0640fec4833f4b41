#include "fpga/runtime/catalog.hpp"

#include "common/binary_cache.hpp"
#include "fpga/compiler/design.hpp"
#include "fpga/compiler/host_cpu.hpp"
#include "fpga/format/error.hpp"
#include "fpga/runtime/trace.hpp"
#include "opencl/native_kernel.hpp"
#include "opencl/program.hpp"
#include "support/parameters.hpp"
#include "support/search_path.hpp"
#include "support/setting.hpp"

#include <algorithm>

namespace ctrl::fpga {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> search_folders() {
    std::vector<fs::path> folders = search_path("CTRL_FPGA_PATH");
    folders.push_back(fs::read_symlink("/proc/self/exe").parent_path());
    return folders;
}

std::vector<Flavour> flavours_for(const BoardIdentity &board) {
    if (const std::string setting = setting_of("CTRL_FPGA_FLAVOUR"); !setting.empty())
        return {within("CTRL_FPGA_FLAVOUR", [&] { return parse_flavour(setting); })};
    if (board.emulator)
        return {Flavour::emulation};
    if (default_flavour() == Flavour::profiling)
        return {Flavour::profiling, Flavour::hardware};
    return {Flavour::hardware, Flavour::profiling};
}

const KernelRecord *find_record(const Binary &binary, std::string_view name) {
    if (binary.manifest)
        for (const KernelRecord &record : binary.manifest->kernels)
            if (record.name == name && !record.autorun)
                return &record;
    return nullptr;
}

bool has_another_body(const KernelRecord &record, const CtrlPrototype &prototype) {
    for (const CtrlImplementation *one : implementations_of(prototype))
        if (one->kind == CTRL_KIND_GENERIC && one->body && !record.body.empty())
            return record.body != body_digest({&prototype, one});
    return false;
}

// A kernel written for the FPGA beats a GENERIC one, and then the widest wins.
auto merit(const Variant &variant) {
    const KernelRecord &record = variant.record;
    return std::tuple(!record.generic, record.pipeline.width(), !variant.native,
                      record.pipeline.lanes, record.exact, record.dense, !record.wide);
}

} // namespace

Catalog::Catalog(const opencl::Context &context, BoardIdentity board)
    : context_(context), board_(std::move(board)), folders_(search_folders()),
      flavours_(flavours_for(board_)) {}

std::vector<Catalog::File> Catalog::list() const {
    std::vector<File> files;
    for (const fs::path &folder : folders_) {
        const std::ptrdiff_t first = std::ssize(files);
        std::error_code absent;
        for (const fs::path &path : fs::directory_iterator(folder, absent))
            if (auto name = parse_name(path.filename().native());
                name && name->vendor == board_.vendor)
                files.push_back({path, std::move(*name)});
        std::ranges::sort(files.begin() + first, files.end(), {}, &File::path);
    }
    return files;
}

Program &Catalog::program_for(const std::string &key, const std::string &name,
                              const Binary &binary) {
    const std::lock_guard lock(mutex_);
    if (!programs_.contains(key))
        binary.verify();
    return programs_.try_emplace(key, context_, name, binary).first->second;
}

// A file that has been rebuilt meanwhile is another program.
Program &Catalog::program_of(const fs::path &file, const Binary &binary) {
    return program_for(
        fmt::format("{} {}", file.string(), fs::last_write_time(file).time_since_epoch().count()),
        file.filename(), binary);
}

void Catalog::examine(const File &file, const CtrlPrototype &prototype, bool generic_only,
                      Found &found) {
    const std::string file_name = file.path.filename();
    const auto pass_over = [&](const Error &error) {
        trace("passes over {}: {}", file_name, error.what());
        found.passed_over +=
            fmt::format("\n  passed over {}: {}", file.path.string(), error.what());
    };
    const auto same_name = [&](const Variant &known) { return known.program->name == file_name; };
    if (std::ranges::any_of(found.variants, same_name) || (generic_only && file.name.native))
        return;

    std::optional<Binary> binary;
    try {
        binary = Binary::open(file.path);
        if (!file.name.native && !binary->manifest)
            refuse(
                "it has no record of its calling convention: it is cut short, or was not built by "
                "`ctrl fpga build`; a native kernel's name ends in _Ref");
    } catch (const Error &error) {
        if (file.name.stem == prototype.name)
            throw;
        return pass_over(error);
    }
    const KernelRecord *record = file.name.native ? nullptr : find_record(*binary, prototype.name);
    const ImageKernel *native = file.name.native ? binary->image.find(prototype.name) : nullptr;
    if (!record && !native && file.name.stem == prototype.name)
        pass_over(Error(CTRL_ERROR_INVALID, "it holds no kernel of that name"));
    if ((!record && !native) || (generic_only && !record->generic))
        return;
    if (record && has_another_body(*record, prototype))
        return pass_over(Error(CTRL_ERROR_INVALID,
                               "it was built from another body, or with other macros, than this "
                               "program's GENERIC kernel"));
    try {
        check_board(binary->image, board_);
    } catch (const Error &error) {
        found.other_board = true;
        return pass_over(error);
    }

    Program &program = program_of(file.path, *binary);
    if (record)
        check_prototype(*record, prototype);
    found.variants.push_back(
        {&program, record ? *record : native_record(*native, file.name.pipeline, prototype),
         !record});
}

Catalog::Found Catalog::find(const CtrlPrototype &prototype, bool generic_only) {
    Found found;
    const std::vector<File> files = list();
    for (auto flavour = flavours_.begin(); found.variants.empty() && flavour != flavours_.end();
         ++flavour)
        for (const File &file : files)
            if (file.name.flavour == *flavour)
                within(file.path.string(), [&] { examine(file, prototype, generic_only, found); });
    std::ranges::stable_sort(found.variants, std::greater{}, merit);

    for (const File &file : files)
        if (file.name.stem == prototype.name &&
            std::ranges::count(flavours_, file.name.flavour) == 0)
            found.passed_over += fmt::format("\n  passed over {}: it is of another flavour, which "
                                             "CTRL_FPGA_FLAVOUR can choose",
                                             file.path.string());
    return found;
}

Catalog::Found Catalog::find_named(const CtrlPrototype &prototype) {
    const auto in = [&](Program &program, const Pipeline &named) {
        const KernelRecord *record = find_record(program.binary, prototype.name);
        const ImageKernel *native = program.binary.image.find(prototype.name);
        if (record)
            check_prototype(*record, prototype);
        else if (!native)
            raise(CTRL_ERROR_NO_KERNEL,
                  "it holds no kernel of that name: `ctrl inspect` lists its kernels");
        return Found{
            {{&program, record ? *record : native_record(*native, named, prototype), !record}}, {}};
    };
    const CtrlImplementation *source = nullptr;
    std::string passed_over;
    bool absent = false;
    for (const CtrlImplementation *one : implementations_of(prototype)) {
        const fs::path file = one->site.file;
        if (one->kind == CTRL_KIND_NATIVE_SOURCE) {
            source = one;
        } else if (!fs::exists(file)) {
            passed_over += fmt::format("\n  {}: there is no such file", file.string());
            absent |= file.extension() == ".aocx";
        } else {
            const Binary binary = within(file.string(), [&] { return Binary::open(file); });
            try {
                if (binary.image.vendor != board_.vendor)
                    refuse("it is for another vendor's boards");
                check_board(binary.image, board_);
            } catch (const Error &error) {
                passed_over += fmt::format("\n  {}: {}", file.string(), error.what());
                continue;
            }
            const std::optional<BinaryName> name = parse_name(file.filename().native());
            return within(file.string(), [&] {
                return in(program_of(file, binary), name ? name->pipeline : Pipeline{});
            });
        }
    }
    if (!source || absent || !builds())
        raise(CTRL_ERROR_NO_KERNEL,
              "none of its files is a binary for this device: build one with `ctrl fpga build "
              "--native`{}",
              passed_over);
    const std::string bytes =
        opencl::binary_of(opencl::compile_native(context_, prototype, *source));
    return in(program_for(digest(bytes), source->site.file, Binary::hold(bytes)), {});
}

bool Catalog::holds(const std::string &kernel) const {
    return std::ranges::any_of(list(), [&](const File &file) {
        try {
            const Binary binary = Binary::open(file.path);
            return find_record(binary, kernel) != nullptr || binary.image.find(kernel) != nullptr;
        } catch (const Error &) {
            return file.name.stem == kernel;
        }
    });
}

void Catalog::report_missing(const CtrlPrototype &prototype,
                             const CtrlImplementation &implementation, const Found &found) const {
    BinaryName name{prototype.name, {}, flavours_.front(), false, board_.vendor};
    std::string expected = to_string(name), folders, options;
    expected.insert(name.stem.size(), "{_SIMD-N-XxYxZ|_TASK}{_CU-M}");
    for (const fs::path &folder : folders_)
        folders += (folders.empty() ? "" : ", ") + folder.string();
    if (board_.vendor == Vendor::amd)
        options += " --vendor amd";
    if (const std::string board = board_name(board_); !builds())
        options += " --board " + (board.empty() ? "BOARD" : board);
    options += name.flavour == Flavour::emulation   ? " --emulation"
               : name.flavour == Flavour::profiling ? " --profiling"
                                                    : " --hardware";
    raise(found.other_board ? CTRL_ERROR_INVALID : CTRL_ERROR_NO_KERNEL,
          "no FPGA binary for this device holds it\n  expected: {}, or {}, or a file of several "
          "kernels\n  searched: {} (CTRL_FPGA_PATH, then beside the program){}\n  build it: ctrl "
          "fpga "
          "build {}{} -o {}",
          to_string(name), expected, folders, found.passed_over,
          implementation.kind == CTRL_KIND_GENERIC
              ? fmt::format("{} --kernel {}", implementation.site.file, prototype.name)
              : name.stem + ".cl",
          options, folders_.front().string());
}

Variant Catalog::build(const CtrlPrototype &prototype, const CtrlImplementation &implementation,
                       bool wide) {
    Tuning tuning;
    tuning.wide = wide;
    const GenericKernel kernel{&prototype, &implementation};
    const Design design = implementation.kind == CTRL_KIND_FPGA
                              ? design_kernel_file(implementation.body, tuning)
                              : design_generic({&kernel, 1}, tuning);
    const std::string manifest = to_json(design.manifest);
    const Binary binary = Binary::hold(common::BinaryCache().get(
        {design.source, manifest, opencl::query<CL_DRIVER_VERSION>(context_.device()), host_cpu()},
        [&] {
            const std::string bytes =
                opencl::binary_of(opencl::compile(context_, design.source, {}));
            return bytes + seal_for(bytes, manifest);
        }));
    const std::string name = fmt::format("{} (built on demand)", prototype.name);
    return {&program_for(digest(design.source), name, binary),
            *std::ranges::find(design.manifest.kernels, prototype.name, &KernelRecord::name),
            false};
}

} // namespace ctrl::fpga
