#include "application.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace bench {

Application::Application(CommandLine &line) {
    line.text("--device", device, "A name from `ctrl devices`, or auto");
    line.choice("--policy", policy, {"sync", "async"}, "Whether requests overlap");
    line.flag("--verify", verify, "Check the result against a serial reference");
    line.flag("--json", json, "Print the report as one JSON object");
}

OpenControllers Application::open(const std::string &name) const {
    return {name, policy == "sync" ? CTRL_POLICY_SYNC : CTRL_POLICY_ASYNC};
}

RankControllers Application::open_on_ranks() const {
    return {device, policy == "sync" ? CTRL_POLICY_SYNC : CTRL_POLICY_ASYNC};
}

void Application::claim_output(const std::string &path) {
    if (!is_standard_output(path))
        return;
    if (json || data_on_standard_output)
        throw std::runtime_error(
            fmt::format("'{}' and {} would both go to standard output; name a file instead", path,
                        json ? "the report of --json" : "another output"));
    data_on_standard_output = true;
}

std::unique_ptr<OutputFile> Application::open_output(const std::string &path) {
    if (path.empty())
        return nullptr;
    claim_output(path);
    return std::make_unique<OutputFile>(path);
}

Report Application::report(const Controllers &ctrl, double seconds) const {
    Report report;
    report.add("device", Ctrl_Device(ctrl.device).name);
    report.add("policy", policy);
    if (const int64_t ranks = ranks_of(ctrl.device); ranks > 1)
        report.add("ranks", ranks);
    report.add("seconds", seconds);
    report.add("verified", verify);
    return report;
}

void Application::print(const Report &report) const {
    report.print(json, data_on_standard_output ? stderr : stdout);
}

void require_memory(const Controllers &ctrl, double bytes, const std::string &what) {
    const double memory = Ctrl_Device(ctrl.host).memory;
    bytes /= ranks_of(ctrl.host);
    if (bytes > memory)
        throw std::runtime_error(
            fmt::format("{} needs {:.1f} GiB of memory, and the host has {:.1f}", what,
                        bytes / 0x1p30, memory / 0x1p30));
}

} // namespace bench
