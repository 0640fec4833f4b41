// The ctrl command's grammar. Each subcommand's work is in a file of its own, which throws to fail
// and does without CLI11, since that is slow to compile.
#include "devices.hpp"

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

int run(int argc, char **argv) {
    CLI::App app("Tools for libctrl, the heterogeneous task runtime", "ctrl");
    app.set_version_flag("--version", std::string("ctrl ") + Ctrl_Version());
    add_devices(app);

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
    try {
        const int status = run(argc, argv);
        if (std::fflush(stdout) != 0 || std::ferror(stdout))
            throw std::system_error(errno, std::generic_category(), "cannot write the output");
        return status;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "ctrl: %s\n", error.what());
        return EXIT_FAILURE;
    }
}
