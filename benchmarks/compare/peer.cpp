#include "peer.hpp"
#include "process.hpp"

#include <ctrl/controller.h>

namespace bench {
namespace {

// A peer gets as many cores as we use.
int cpu_cores() {
    PCtrl cpu = Ctrl_Open("cpu", CTRL_POLICY_SYNC);
    const int cores = Ctrl_Device(cpu).units;
    Ctrl_Destroy(cpu);
    return cores;
}

std::string ask(Process &process, std::string_view message) {
    process.resume();
    std::optional<std::string> answer;
    if (send_message(process.socket(), message))
        answer = receive_message(process.socket());
    if (!answer) {
        process.finish();
        throw std::runtime_error("the baseline ended without answering");
    }
    process.pause();
    return std::move(*answer);
}

double ask_to_run(Process &process) {
    double seconds = 0;
    ask(process, run_request).copy(reinterpret_cast<char *>(&seconds), sizeof seconds);
    return seconds;
}

} // namespace

std::function<Side()> baseline(const std::string &program, const std::string &workload,
                               const std::vector<int64_t> &sizes, std::string_view input,
                               const std::vector<std::string> &settings) {
    return [=]() -> Side {
        std::vector<std::string> command = {helper_program("ctrl-baseline-" + program), workload,
                                            std::to_string(cpu_cores())};
        for (const int64_t size : sizes)
            command.push_back(std::to_string(size));
        const auto process = std::make_shared<Process>(command, settings);
        return {[process] { return ask_to_run(*process); },
                [process] { return ask(*process, result_request); }, ask(*process, input)};
    };
}

std::function<Side()> openmp_baseline(const std::string &workload,
                                      const std::vector<int64_t> &sizes, std::string_view input) {
    return baseline("openmp", workload, sizes, input,
                    {"OMP_PROC_BIND=spread", "OMP_WAIT_POLICY=active"});
}

std::function<Side()> starpu_baseline(const std::string &workload,
                                      const std::vector<int64_t> &sizes,
                                      const ScratchFolder &home) {
    return baseline("starpu", workload, sizes, {},
                    {"STARPU_HOME=" + home.path(), "STARPU_WORKERS_GETBIND=1"});
}

std::filesystem::path helper_program(const std::string &name) {
    auto path = (own_executable().parent_path() / CTRL_BIN_TO_BASELINES / name).lexically_normal();
    if (!exists(path))
        throw Unavailable(name + " was not built");
    return path;
}

std::filesystem::path own_executable() {
    return std::filesystem::read_symlink("/proc/self/exe");
}

} // namespace bench
