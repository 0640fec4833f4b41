// ctrl-bench multitask: sixteen shuffled launches of four kernels, under three schedules.
#include <application.hpp>
#include <apps/common/random.hpp>
#include <apps/common/stopwatch.hpp>
#include <apps/small/small_kernel.hpp>

#include <ctrl/priority.h>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

namespace bench {
namespace {

constexpr std::array kinds{&vecmul_kind, &fir_kind, &pagerank_kind, &matmul_kind};
constexpr int launches_a_kind = 4;

struct Job {
    std::unique_ptr<SmallKernel> kernel;
    bool urgent;
};

// The best of a few, after one that compiles the kernel and moves its inputs.
double time_launch(PCtrl ctrl, const SmallKind &kind, int64_t size) {
    const std::unique_ptr<SmallKernel> kernel = kind.make(size);
    std::array<double, 4> times{};
    for (double &time : times) {
        const Stopwatch clock;
        kernel->launch(ctrl);
        Ctrl_GlobalSync(ctrl);
        time = clock.seconds();
    }
    return std::ranges::min(times);
}

double effort(Work work) {
    return work.operations + work.bytes;
}

// The largest size that takes at most this effort, and at most twice these bytes.
int64_t size_for(const SmallKind &kind, double wanted, double bytes) {
    int64_t size = 1;
    for (int64_t step = kind.largest_size / 2; step > 0; step /= 2)
        if (const Work work = kind.work(size + step);
            effort(work) <= wanted && work.bytes <= 2 * bytes)
            size += step;
    return size;
}

// Sizes at which the kernels take about as long on this device as the first does.
std::vector<double> matching_sizes(PCtrl ctrl, int64_t first_size) {
    const Work first = kinds[0]->work(first_size);
    const double seconds = time_launch(ctrl, *kinds[0], first_size);
    std::vector<double> sizes{double(first_size)};
    for (const SmallKind *kind : std::span(kinds).subspan(1)) {
        int64_t size = size_for(*kind, effort(first), first.bytes);
        for (int round = 0; round < 2; round++)
            size =
                size_for(*kind, effort(kind->work(size)) * seconds / time_launch(ctrl, *kind, size),
                         first.bytes);
        sizes.push_back(size);
    }
    return sizes;
}

std::vector<Job> shuffled_jobs(const std::vector<double> &sizes, uint32_t seed) {
    std::vector<Job> jobs;
    for (size_t kind = 0; kind < kinds.size(); kind++)
        for (int i = 0; i < launches_a_kind; i++)
            jobs.push_back({kinds.at(kind)->make(sizes[kind]), i % 2 == 1});
    Random random(seed);
    for (size_t left = jobs.size(); left > 1; left--)
        std::swap(jobs[left - 1], jobs[random.bits() % left]);
    return jobs;
}

struct Outcome {
    double seconds, urgent_seconds;
    int64_t reloads;
};

// The urgent launches have a controller of their own, on the same device.
Outcome run_mix(const std::vector<Job> &jobs, PCtrl usual, PCtrl urgent, bool verify) {
    if (verify)
        for (const Job &job : jobs)
            job.kernel->discard_result(usual);
    const uint64_t reloads = Ctrl_Reloads(usual);
    const Stopwatch clock;
    for (const Job &job : jobs)
        job.kernel->launch(job.urgent ? urgent : usual);
    Ctrl_GlobalSync(urgent);
    const double urgent_seconds = clock.seconds();
    Ctrl_GlobalSync(usual);
    const Outcome outcome{clock.seconds(), urgent_seconds, int64_t(Ctrl_Reloads(usual) - reloads)};
    if (verify)
        for (const Job &job : jobs)
            job.kernel->check(job.kernel->result());
    return outcome;
}

void run(CommandLine &line) {
    Application app(line);
    int64_t size = 1 << 22, seed = 1;
    line.integer("--size", size, 1, vecmul_kind.largest_size,
                 "Elements of vecmul; the other kernels are sized to take as long");
    line.integer("--seed", seed, 0, UINT32_MAX, "Of the order of the launches");
    line.parse();
    const OpenControllers ctrl = app.open(), urgent = app.open();
    require_memory(ctrl, 2 * kinds.size() * launches_a_kind * vecmul_kind.work(size).bytes,
                   fmt::format("--size {}", size));

    const std::vector<double> sizes = matching_sizes(ctrl.device, size);
    const std::vector<Job> jobs = shuffled_jobs(sizes, seed);
    const auto run_under = [&](CtrlSchedule schedule) {
        Ctrl_SetSchedule(ctrl.device, schedule);
        return run_mix(jobs, ctrl.device, urgent.device, app.verify);
    };
    run_under(CTRL_SCHEDULE_FIRST_COME); // moves the inputs to the device
    const Outcome first_come = run_under(CTRL_SCHEDULE_FIRST_COME);
    const Outcome affinity = run_under(CTRL_SCHEDULE_AFFINITY);
    Ctrl_SetPriority(urgent.device, 1);
    const Outcome priority = run_under(CTRL_SCHEDULE_AFFINITY);

    Report report = app.report(ctrl, first_come.seconds + affinity.seconds + priority.seconds);
    report.add("sizes", sizes);
    const auto add = [&](const std::string &schedule, const Outcome &outcome) {
        report.add(schedule + "_seconds", outcome.seconds);
        report.add(schedule + "_urgent", outcome.urgent_seconds);
        report.add(schedule + "_reloads", outcome.reloads);
    };
    add("first_come", first_come);
    add("affinity", affinity);
    add("priority", priority);
    app.print(report);
}

} // namespace

extern const Command multitask_command = {
    "Run a mix of kernels first come, by FPGA binary, and by priority", run};

} // namespace bench
