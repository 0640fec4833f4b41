// What the subcommand of every application has in common.
#pragma once

#include "command_line.hpp"
#include "report.hpp"

#include <apps/common/controllers.hpp>
#include <apps/common/output_file.hpp>
#include <apps/common/ranks.hpp>

namespace bench {

struct Application {
    // Declares --device, --policy, --verify and --json.
    explicit Application(CommandLine &line);

    OpenControllers open() const { return open(device); }
    OpenControllers open(const std::string &name) const;
    // For an application that mpirun may spread.
    RankControllers open_on_ranks() const;

    // Call it with each output's path. The report moves to standard error if data takes its place.
    void claim_output(const std::string &path);

    // Claims and opens an output. It is null if `path` is empty.
    std::unique_ptr<OutputFile> open_output(const std::string &path);

    // Starts a report with the fields that all share.
    Report report(const Controllers &ctrl, double seconds) const;
    void print(const Report &report) const;

    std::string device = "auto";
    std::string policy = "async";
    bool verify = false;
    bool json = false;
    bool data_on_standard_output = false;
};

// Refuses work that cannot fit in the host's memory, before the system kills the process for it.
void require_memory(const Controllers &ctrl, double bytes, const std::string &what);

} // namespace bench
