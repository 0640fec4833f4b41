// The ctrl command's grammar. Each subcommand's work is in a file of its own, which throws to fail
// and does without CLI11, since that is slow to compile.
#include "devices.hpp"
#ifdef CTRL_HAS_FPGA
#include "fpga_commands.hpp"
#endif
#include "probe/command.hpp"
#include "run/command.hpp"
#include "trace/command.hpp"

#include <ctrl/controller.h>

#include <CLI/CLI.hpp>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

namespace {

void add_devices(CLI::App &app) {
    CLI::App *command = app.add_subcommand(
        "devices", "List the devices by the names that Ctrl_Open takes, and what is unavailable");
    const CLI::Option *json = command->add_flag("--json")->description("Print a JSON array");
    command->callback([json] { ctrl::cli::print_devices(json->as<bool>()); });
}

void add_probe(CLI::App &app) {
    const auto options = std::make_shared<ctrl::cli::ProbeOptions>();
    CLI::App *command = app.add_subcommand(
        "probe", "Measure each device's memory, link, peak arithmetic and launch cost");
    command->add_option("device,--device", options->devices, "Only these devices");
    command
        ->add_option("--svg", options->svg, "Run the benchmarks, and draw rooflines into this file")
        ->type_name("FILE");
    command->add_flag("--json", options->json, "Print a JSON array");
    command->callback([options] { ctrl::cli::probe_devices(*options); });
}

void add_run(CLI::App &app) {
    const auto options = std::make_shared<ctrl::cli::RunOptions>();
    CLI::App *command = app.add_subcommand("run", "Run a described kernel on .npy or CSV files");
    command->add_option("DESCRIPTION", options->description, "The JSON file")->required();
    command->add_option("INPUT", options->inputs,
                        "For each input a file, - for standard input, or a scalar's value");
    command
        ->add_option(
            "-o,--output", options->outputs,
            "For each output a file, as CSV unless it ends in .npy; by default they are printed")
        ->allow_extra_args(false);
    command->add_option("--device", options->device,
                        "As for Ctrl_Open; by default the best that can run it");
    command->add_option("--decimal", options->decimal, "The decimal mark of the inputs")
        ->check(CLI::IsMember({"point", "comma"}));
    command->add_flag("--times", options->times,
                      "Call it twice, and say where the second call's time went");
    command->callback([options] { ctrl::cli::run_description(*options); });
}

void add_trace(CLI::App &app) {
    const auto options = std::make_shared<ctrl::cli::TraceOptions>();
    CLI::App *command =
        app.add_subcommand("trace", "Report on a trace that CTRL_TRACE=FILE made, and draw it");
    command->add_option("file", options->file, "The trace")->required();
    command->add_option("--svg", options->svg, "Draw the timeline into this file")
        ->type_name("FILE");
    command->add_option("--from", options->from, "Begin here, as in 2.5ms")->type_name("TIME");
    command->add_option("--to", options->to, "End here")->type_name("TIME");
    command->add_flag("--json", options->json, "Print a JSON object");
    command->callback([options] { ctrl::cli::report_trace(*options); });
}

int run(int argc, char **argv) {
    CLI::App app("Tools for libctrl, the heterogeneous task runtime", "ctrl");
    app.set_version_flag("--version", std::string("ctrl ") + Ctrl_Version());
    add_devices(app);
    add_probe(app);
    add_run(app);
    add_trace(app);
#ifdef CTRL_HAS_FPGA
    ctrl::cli::add_fpga(app);
    ctrl::cli::add_inspect(app);
#endif

    // require_subcommand(1) would hide the name of a mistyped one.
    app.require_subcommand(0, 1);
    CLI11_PARSE(app, argc, argv);
    if (app.get_subcommands().empty()) {
        std::fputs(app.help().c_str(), stderr);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

} // namespace

int main(int argc, char **argv) {
    unsetenv("CTRL_TRACE"); // listing the devices must not replace a program's trace
    try {
        const int status = run(argc, argv);
        if (std::fflush(stdout) != 0 || std::ferror(stdout))
            throw std::system_error(errno, std::generic_category(), "cannot write the output");
        return status;
    } catch (const std::bad_alloc &) {
        std::fputs("ctrl: out of memory: the files, or the sizes that they give, are too large\n",
                   stderr);
        return EXIT_FAILURE;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "ctrl: %s\n", error.what());
        return EXIT_FAILURE;
    }
}
