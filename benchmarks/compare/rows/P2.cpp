// A call on arrays of 64 MiB from Python, R and Octave, against the same call from C; and where the
// time of such a call goes, beside the language's own `a + b`.
#include <apps/common/stopwatch.hpp>
#include <baselines/common/host_array.hpp>
#include <compare/add_kernel.hpp>
#include <compare/opencl_peer.hpp>
#include <compare/peer.hpp>
#include <compare/process.hpp>
#include <compare/read_file.hpp>

#include <ctrl/function.h>

#include <fmt/core.h>

#include <array>
#include <fstream>

namespace bench {
namespace {

constexpr int calls = 8;

// Seconds for each call: in all, converting, transferring and in the kernel; and for `a + b`.
using Figures = std::array<double, 5>;

struct Language {
    std::string name, script;
    std::vector<std::string> interpreter;

    // A script is a whole process. It is given DESCRIPTION DEVICE LENGTH CALLS FIGURES RESULT CLASS
    // ROWS, warms up, and writes its Figures as text and its result as doubles.
    Figures run(const AddKernel &add, const std::string &device, int64_t rows = 1) const {
        std::vector<std::string> command = interpreter;
        command.insert(command.end(),
                       {helper_program(script), add.path(), device, std::to_string(add.length),
                        std::to_string(calls), add.file("figures"), add.file(name), add.type,
                        std::to_string(rows)});
        Process(command).finish();
        Figures figures;
        std::ifstream file(add.file("figures"));
        for (double &figure : figures)
            if (!(file >> figure))
                throw std::runtime_error(script + " wrote no figures");
        return figures;
    }

    std::string result(const AddKernel &add) const { return read_file(add.file(name)); }
};

class FromC {
  public:
    FromC(const AddKernel &add, const std::string &device)
        : length_(add.length),
          function_(ctrl_function_open(CTRL_HERE,
                                       ctrl_description_read(CTRL_HERE, add.path().c_str()),
                                       device.c_str()),
                    ctrl_function_close) {
        for (int64_t i = 0; i < length_; i++) {
            a_.data()[i] = AddKernel::a(i);
            b_.data()[i] = AddKernel::b(i);
        }
    }

    // The languages give a new array at each call.
    double run(bool new_output) {
        call(nullptr);
        const Stopwatch clock;
        for (int i = 0; i < calls; i++) {
            if (new_output)
                c_ = Doubles(length_);
            call(nullptr);
        }
        return clock.seconds();
    }

    Figures figures() {
        const double seconds = run(false) / calls;
        CtrlCallTimes times;
        call(&times);
        const Stopwatch clock;
        for (int64_t i = 0; i < length_; i++)
            c_.data()[i] = a_.data()[i] + b_.data()[i];
        return {seconds, times.conversion, times.transfer, times.kernel, clock.seconds()};
    }

    std::string result() const { return std::string(c_.bytes()); }

  private:
    using Doubles = HostArray<double>;

    void call(CtrlCallTimes *times) {
        const auto array = [&](const Doubles &values) {
            return ctrl_array(values.data(), ctrl_type_named("double"), 1, &length_, 0);
        };
        const CtrlArray inputs[] = {array(a_), array(b_)}, output = array(c_);
        ctrl_invoke(CTRL_HERE, function_.get(), inputs, 2, &output, 1, times);
    }

    int64_t length_;
    std::unique_ptr<CtrlFunction, void (*)(CtrlFunction *)> function_;
    Doubles a_ = Doubles(length_), b_ = Doubles(length_), c_ = Doubles(length_);
};

Table::Line line_of(const std::string &name, const Figures &seconds) {
    Table::Line line{name, {}};
    for (const double figure : seconds)
        line.figures.push_back(figure * 1e3);
    return line;
}

void compare_on(const Bench &bench, const std::string &device) {
    const int64_t length = bench.quick ? 1 << 16 : 8 << 20;
    const AddKernel doubles("double", length), floats("float", length);
    FromC from_c(doubles, device);
    const Peer peer = {
        "C", 0.9, [&] {
            return Side{[&] { return from_c.run(true); }, [&] { return from_c.result(); }};
        }};
    Table split = {"Milliseconds of one call on " + device,
                   {{"call", 2}, {"conversion", 2}, {"transfer", 2}, {"kernel", 2}, {"a + b", 2}},
                   {line_of("C, output reused", from_c.figures())}};

    for (const Language &language :
         {Language{"Python", "call.py", {"python3"}}, Language{"R", "call.R", {"Rscript"}},
          Language{"Octave", "call.m", {"octave-cli", "--quiet", "--norc"}}}) {
        Figures latest{};
        const auto run = [&] { return (latest = language.run(doubles, device))[0] * calls; };
        const auto add_line = [&](const char *what, const AddKernel &add, int64_t rows) {
            split.lines.push_back(
                line_of(language.name + ", " + what, language.run(add, device, rows)));
            add.check(language.result(add));
        };
        try {
            add_line("double matrix", doubles, 2048);
        } catch (const Unavailable &reason) {
            split.lines.push_back({language.name, {}, std::string("skipped: ") + reason.what()});
            continue;
        }
        add_line("float vector", floats, 1);
        bench.measure({fmt::format("{}: {} doubles on {}", language.name, length, device),
                       calls,
                       "call",
                       {run, [&] { return language.result(doubles); }},
                       {peer},
                       [&](std::string_view found) { doubles.check(found); }});
        split.lines.push_back(line_of(language.name + ", double vector", latest));
    }
    bench.report(split);
}

} // namespace

void run_P2(const Bench &bench) {
    for (const OpenclDevice &device : opencl_devices())
        if (!device.fpga)
            compare_on(bench, device.name);
}

} // namespace bench
