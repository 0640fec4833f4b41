// Programs run in batches, each in a process of its own: a memory limit and the use of priorities
// last as long as a process does, and one issue lock would keep the cores idle.
#include "random/profiles.hpp"
#include "soak/progress.hpp"
#include "soak/soak.hpp"
#include "support/devices.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <stdexcept>

namespace ctrl::test {
namespace {

// The kinds' shares are of this many programs.
constexpr std::uint64_t round_size = 10'000;
// Enough that opening a GPU takes little of a batch's time.
constexpr std::uint64_t largest_batch = 1000;

struct Batch {
    const char *kind;
    std::uint64_t seed, count;

    [[nodiscard]] std::vector<std::string> command() const {
        return {"ctrl-soak",          "--kind", kind, "--seed", std::to_string(seed), "--programs",
                std::to_string(count)};
    }
};

void run_kind(const Soak &soak) {
    const auto kind = std::ranges::find(kinds, soak.kind, &Kind::name);
    if (kind == kinds.end()) {
        std::string known;
        for (const Kind &each : kinds)
            known += std::string(" ") + each.name;
        throw std::runtime_error("there is no kind '" + soak.kind + "'; there are:" + known);
    }
    if (kind->profile.tight)
        setenv("CTRL_MEMORY_LIMIT", tight_limit, 1);
    Ctrl_SetErrorMode(CTRL_ERRORS_RETURN);
    for (std::uint64_t seed = soak.seed; seed - soak.seed < soak.programs; seed++) {
        alarm(hang_seconds);
        const std::string failure = run_random_program(seed, kind->profile, devices_under_test());
        if (!failure.empty())
            throw std::runtime_error("--kind " + soak.kind + " --seed " + std::to_string(seed) +
                                     " --programs 1: " + failure);
    }
}

// Every program has a seed of its own. The rare kinds come first, and are rounded up, so that a
// short soak has them all.
std::vector<Batch> plan(const Soak &soak) {
    auto rarest_first = kinds;
    std::ranges::stable_sort(rarest_first, {}, &Kind::in_soak);
    std::vector<Batch> batches;
    for (std::uint64_t done = 0; done < soak.programs;) {
        const std::uint64_t size = std::min(round_size, soak.programs - done), end = done + size;
        for (const Kind &kind : rarest_first) {
            const std::uint64_t share = (kind.in_soak * size + round_size - 1) / round_size;
            for (const std::uint64_t last = std::min(done + share, end); done < last;) {
                batches.push_back(
                    {kind.name, soak.seed + done, std::min(last - done, largest_batch)});
                done += batches.back().count;
            }
        }
    }
    return batches;
}

pid_t spawn(const Batch &batch) {
    std::vector<std::string> words = batch.command();
    std::vector<char *> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string &word) { return word.data(); });
    pid_t child = 0;
    if (const int error =
            posix_spawn(&child, "/proc/self/exe", nullptr, nullptr, arguments.data(), environ))
        throw std::runtime_error(std::string("cannot start a job: ") + std::strerror(error));
    return child;
}

std::string describe_failure(const Batch &batch, int status) {
    std::string text = !WIFSIGNALED(status)          ? "this failed:"
                       : WTERMSIG(status) == SIGALRM ? "this hung:"
                                                     : "this crashed:";
    for (const std::string &word : batch.command())
        text += " " + word;
    return text;
}

} // namespace

void soak_programs(const Soak &soak) {
    if (!soak.kind.empty())
        return run_kind(soak);

    // With a worker for every core in every job, they would only wait for one another.
    const bool narrows = soak.jobs > 2 && !std::getenv("CTRL_THREADS");
    if (narrows)
        setenv("CTRL_THREADS", "3", 1);
    const std::vector<Batch> batches = plan(soak);
    Progress progress("programs", soak.programs);
    std::map<pid_t, Batch> running;
    for (auto next = batches.begin(); next != batches.end() || !running.empty();) {
        for (; next != batches.end() && running.size() < soak.jobs; ++next)
            running.emplace(spawn(*next), *next);
        int status = 0;
        const auto ended = running.extract(wait(&status));
        if (!ended)
            continue;
        if (status != 0) {
            for (const auto &[child, batch] : running)
                kill(child, SIGKILL);
            throw std::runtime_error(describe_failure(ended.mapped(), status));
        }
        progress.add(ended.mapped().count);
    }
    if (narrows)
        unsetenv("CTRL_THREADS");
}

} // namespace ctrl::test
