#include "baseline.hpp"

#include <apps/common/stopwatch.hpp>

#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

namespace bench {
namespace {

double time_run(Baseline &baseline) {
    baseline.reset();
    const Stopwatch clock;
    baseline.run();
    return clock.seconds();
}

// Every setting runs once; the leaders then run again, so that one lucky run does not decide.
std::string apply_fastest_setting(Baseline &baseline) {
    constexpr size_t finalists = 4;
    const std::vector<Setting> settings = baseline.settings();
    if (settings.empty())
        return {};
    settings.front().apply();
    time_run(baseline);

    std::vector<std::pair<double, const Setting *>> trials;
    for (const Setting &setting : settings) {
        setting.apply();
        trials.emplace_back(time_run(baseline), &setting);
    }
    std::ranges::sort(trials);
    trials.resize(std::min(trials.size(), finalists));
    for (auto &[seconds, setting] : trials) {
        setting->apply();
        std::vector runs = {seconds, time_run(baseline), time_run(baseline)};
        std::ranges::sort(runs);
        seconds = runs[1];
    }
    const Setting &fastest = *std::ranges::min(trials).second;
    fastest.apply();
    return fastest.name;
}

void answer_requests(Baseline &baseline) {
    send_message(STDIN_FILENO, apply_fastest_setting(baseline));
    while (const auto request = receive_message(STDIN_FILENO)) {
        if (*request == run_request) {
            const double seconds = time_run(baseline);
            send_message(STDIN_FILENO, bytes_of(&seconds, 1));
        } else {
            send_message(STDIN_FILENO, baseline.result());
        }
    }
}

} // namespace

int serve(int argc, char **argv, const std::map<std::string, BaselineMaker> &workloads) {
    // Between its turns this process is stopped, and would not notice that ctrl-bench had gone.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    try {
        std::optional<std::string> input = receive_message(STDIN_FILENO);
        if (!input || argc < 3 || !workloads.contains(argv[1]))
            throw std::runtime_error("this baseline is run by `ctrl-bench compare`");
        Job job{std::stoi(argv[2]), {}, std::move(*input)};
        for (int i = 3; i < argc; i++)
            job.sizes.push_back(std::stoll(argv[i]));
        answer_requests(*workloads.at(argv[1])(job));
        return 0;
    } catch (const Unavailable &reason) {
        std::fprintf(stderr, "%s\n", reason.what());
        return unavailable_status;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}

} // namespace bench
