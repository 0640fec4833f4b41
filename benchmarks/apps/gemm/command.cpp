// ctrl-bench gemm
#include "gemm.hpp"

#include <application.hpp>
#include <apps/common/devices.hpp>
#include <apps/common/value_file.hpp>
#include <kernels/tiled_product.h>

#include <deque>
#include <map>

namespace bench {
namespace {

struct Options {
    int64_t size = 1024, steps = 1, simd = 0, cu = 0, megahertz = 250;
    std::string type = "float", kernel = "best", output;
    bool sweep = false;
};

const std::map<std::string, GemmKernel> kernels = {{"best", GemmKernel::best},
                                                   {"generic", GemmKernel::generic},
                                                   {"gpu", GemmKernel::gpu},
                                                   {"openblas", GemmKernel::openblas}};

Options parse(CommandLine &line) {
    Options options;
    line.integer("--size", options.size, 1, 1 << 18, "Rows and columns of the matrices");
    line.integer("--steps", options.steps, 1, 1'000'000'000, "Products to add to C");
    line.choice("--type", options.type, {"float", "double"}, "Of the elements");
    line.choice("--kernel", options.kernel, {"best", "generic", "gpu", "openblas"},
                "Each device's best kind; GENERIC; the tiled GPU one; OpenBLAS on the CPU and "
                "GENERIC elsewhere");
    line.text("--output", options.output, "File for C, as index<TAB>value lines");
    line.integer("--simd", options.simd, 1, 16, "Use the FPGA binary with so many lanes");
    line.integer("--cu", options.cu, 1, 128, "And with so many compute units; 1 if left out");
    line.flag("--sweep", options.sweep,
              "Run every FPGA binary, on the first board of --device, the first two, and so on");
    line.integer("--clock", options.megahertz, 1, 10'000,
                 "The boards' MHz, for the predicted rate");
    line.needs("--cu", "--simd");
    line.parse();
    if (options.sweep && (options.simd || !options.output.empty()))
        throw std::runtime_error("--sweep makes many runs, so it takes no --simd or --output");
    if (options.sweep && launched_on_ranks())
        throw std::runtime_error("--sweep runs on the boards of one process; leave out mpirun");
    if ((options.sweep || options.simd) && options.kernel != "best")
        throw std::runtime_error("--simd and --sweep choose the kernel; leave out --kernel");
    return options;
}

struct Variant {
    int64_t simd, cu;

    std::string name() const { return fmt::format("SIMD-{}_CU-{}", simd, cu); }
    // Each lane of each unit takes a row of a work-group's block through a dot product in a clock.
    double predicted_gflops(int64_t boards, int64_t megahertz) const {
        return 2e-3 * PRODUCT_SIDE * simd * cu * boards * megahertz;
    }
};

// A controller for each member of a device, all of which are FPGAs.
std::deque<OpenControllers> open_boards(PCtrl device) {
    std::deque<OpenControllers> boards;
    for (const std::string &name : members_of(device))
        if (!is_one_device_of(boards.emplace_back(name, CTRL_POLICY_SYNC).device, "fpga"))
            throw std::runtime_error(fmt::format(
                "--simd and --sweep are for FPGAs, and {} is not one; give --device fpga:0", name));
    return boards;
}

template <class T>
void pin(const std::deque<OpenControllers> &boards, Variant variant) {
    for (const Controllers &board : boards)
        GemmCalls<T>::pin(board.device, variant.name().c_str());
}

// Those that have a binary.
template <class T>
std::vector<Variant> find_variants(PCtrl board) {
    std::vector<Variant> found;
    Gemm<T> tiny(board, 1, GemmKernel::best);
    tiny.warm_up(); // a board with no binary at all is an error
    const CtrlErrorMode mode = Ctrl_SetErrorMode(CTRL_ERRORS_RETURN);
    for (int64_t simd = 1; simd <= 16; simd *= 2)
        for (int64_t cu = 1; cu <= 128; cu++) {
            const Variant variant{simd, cu};
            // Any other error will come again, and be reported, when the variant is timed.
            if ((GemmCalls<T>::pin(board, variant.name().c_str()) == CTRL_OK &&
                 tiny.warm_up() == CTRL_OK) ||
                Ctrl_LastStatus() != CTRL_ERROR_INVALID)
                found.push_back(variant);
            Ctrl_Discard(board, tiny.c);
        }
    Ctrl_SetErrorMode(mode);
    return found;
}

template <class T>
double time_products(Gemm<T> &gemm, int64_t steps) {
    gemm.warm_up();
    Ctrl_GlobalSync(gemm.ctrl);
    return time_steps(steps, 1, [&](int64_t count) {
        while (count-- > 0)
            gemm.step();
        Ctrl_GlobalSync(gemm.ctrl);
    });
}

template <class T>
Report sweep(const Application &app, const Options &options, const Controllers &ctrl) {
    const auto boards = open_boards(ctrl.device);
    Report::Table table{{"boards", "simd", "cu", "seconds", "gflops", "predicted_gflops"}};
    const std::vector<Variant> variants = find_variants<T>(boards.front().device);
    double total = 0;
    const std::vector<std::string> names = members_of(ctrl.device);
    std::string shares;
    for (size_t count = 1; count <= boards.size(); count++) {
        // Weights give every board an equal share, whether or not that pays.
        shares += (count > 1 ? "+" : "") + names[count - 1] + "=1";
        for (const Variant &variant : variants) {
            pin<T>(boards, variant);
            const OpenControllers some = app.open(count > 1 ? shares : names.front());
            Gemm<T> gemm(some.device, options.size, GemmKernel::best);
            const double seconds = time_products(gemm, options.steps);
            if (app.verify)
                gemm.problem.check(&hitGet(gemm.c, 0), options.steps);
            table.rows.push_back({double(count), double(variant.simd), double(variant.cu), seconds,
                                  gemm.problem.work().operations * options.steps / seconds * 1e-9,
                                  variant.predicted_gflops(count, options.megahertz)});
            total += seconds;
        }
    }
    Report report = app.report(ctrl, total);
    report.add("emulator", Ctrl_Device(boards.front().device).emulator);
    report.add("variants", table);
    return report;
}

template <class T>
Report run_once(Application &app, const Options &options, const Controllers &ctrl) {
    const auto output = leads(ctrl.device) ? app.open_output(options.output) : nullptr;
    const Variant variant{options.simd, std::max<int64_t>(options.cu, 1)};
    const auto boards = options.simd ? open_boards(ctrl.device) : std::deque<OpenControllers>();
    pin<T>(boards, variant);
    Gemm<T> gemm(ctrl.device, options.size, kernels.at(options.kernel));
    const double seconds = time_products(gemm, options.steps);

    Report report = app.report(ctrl, seconds);
    report.add("kernel", options.simd ? variant.name() : options.kernel);
    report.add_rates(gemm.problem.work() * options.steps, seconds);
    if (options.simd)
        report.add("predicted_gflops", variant.predicted_gflops(boards.size(), options.megahertz));
    if (!app.verify && options.output.empty())
        return report;
    const Whole<T> c(ctrl.device, gemm.c);
    if (app.verify && leads(ctrl.device))
        report.add("error", gemm.problem.check(c.data(), options.steps));
    if (output) {
        write_values<T>(*output, c.values());
        output->commit();
    }
    return report;
}

template <class T>
Report run_as(Application &app, const Options &options, const Controllers &ctrl) {
    require_memory(ctrl, (3.0 + app.verify) * options.size * options.size * sizeof(T),
                   fmt::format("--size {}", options.size));
    return options.sweep ? sweep<T>(app, options, ctrl) : run_once<T>(app, options, ctrl);
}

void run(CommandLine &line) {
    Application app(line);
    const Options options = parse(line);
    const RankControllers ctrl = app.open_on_ranks();
    Report report = options.type == "float" ? run_as<float>(app, options, ctrl)
                                            : run_as<double>(app, options, ctrl);
    report.add("size", options.size);
    report.add("steps", options.steps);
    report.add("type", options.type);
    if (leads(ctrl.device))
        app.print(report);
}

} // namespace

extern const Command gemm_command = {"Add a product of two matrices to a third", run};

} // namespace bench
