// ctrl-bench: finds the subcommand, runs it, and turns what it throws into an exit status.
#include "command_line.hpp"

#include <fmt/core.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>
#include <stdexcept>

namespace bench {

#define COMMAND(name) extern const Command name##_command;
#include "commands.inc"
#undef COMMAND

namespace {

void dispatch(int argc, char **argv) {
    const std::map<std::string, const Command *> commands = {
#define COMMAND(name) {#name, &name##_command},
#include "commands.inc" // NOLINT(readability-duplicate-include)
#undef COMMAND
    };
    if (const auto found = commands.find(argc > 1 ? argv[1] : ""); found != commands.end()) {
        const auto &[name, command] = *found;
        CommandLine line("ctrl-bench " + name, command->summary, argc - 1, argv + 1);
        return command->run(line);
    }
    CommandLine line("ctrl-bench", "Applications and benchmarks on libctrl", argc, argv);
    std::string names;
    for (const auto &[name, command] : commands) {
        line.subcommand(name, command->summary);
        names += (names.empty() ? "" : ", ") + name;
    }
    line.parse();
    fmt::print(stderr, "ctrl-bench: name a subcommand first: {}\n", names);
    throw Exit{2};
}

int run(int argc, char **argv) {
    try {
        dispatch(argc, argv);
        return 0;
    } catch (const Exit &exit) {
        return exit.status;
    } catch (const std::bad_alloc &) {
        std::fputs("ctrl-bench: out of memory; try a smaller size\n", stderr);
    } catch (const std::exception &error) {
        std::fprintf(stderr, "ctrl-bench: %s\n", error.what());
    }
    return 1;
}

} // namespace
} // namespace bench

int main(int argc, char **argv) {
    // A closed pipe or a file size limit is then a failed write, with a message.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    const int status = bench::run(argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout)) {
        std::fprintf(stderr, "ctrl-bench: cannot write standard output: %s\n",
                     std::strerror(errno));
        return 1;
    }
    return status;
}
