// Hotspot and Himeno on two ranks of one core each, against MPI with overlapped halos.
#include <baselines/common/rank_channel.hpp>
#include <compare/himeno_case.hpp>
#include <compare/hotspot_case.hpp>
#include <compare/peer.hpp>
#include <compare/process.hpp>

#include <poll.h>

#include <array>

namespace bench {
namespace {

// One mpirun. Between their turns its ranks wait for a request, and take no time.
class Ranks {
  public:
    Ranks(const std::string &program, const std::string &workload,
          const std::vector<int64_t> &sizes) {
        const std::string path = folder_.path() + "/socket";
        Descriptor listener;
        listener.number = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (at_path(bind, listener.number, path) != 0 || listen(listener.number, count) != 0)
            throw std::system_error(errno, std::generic_category(), "cannot listen at " + path);
        std::vector<std::string> command = {"mpirun",
                                            "--allow-run-as-root",
                                            "--use-hwthread-cpus",
                                            "--map-by",
                                            "core",
                                            "--bind-to",
                                            "hwthread",
                                            "-n",
                                            std::to_string(count),
                                            helper_program(program),
                                            workload,
                                            "1"};
        for (const int64_t size : sizes)
            command.push_back(std::to_string(size));
        mpirun_.emplace(command, std::vector{std::string(rank_socket_variable) + "=" + path});

        // The other end of mpirun's standard input closes when it ends.
        for (Descriptor &rank : ranks_) {
            std::array<pollfd, 2> events{{{listener.number, POLLIN, 0}, {mpirun_->socket(), 0, 0}}};
            if (poll(events.data(), events.size(), -1) < 0 || !(events[0].revents & POLLIN))
                give_up();
            rank.number = accept4(listener.number, nullptr, nullptr, SOCK_CLOEXEC);
        }
    }
    Ranks(const Ranks &) = delete;
    Ranks &operator=(const Ranks &) = delete;

    // A killed mpirun would leave its files behind.
    ~Ranks() {
        for (const Descriptor &rank : ranks_)
            shutdown(rank.number, SHUT_RDWR);
        pollfd end{mpirun_->socket(), 0, 0};
        poll(&end, 1, 5000);
    }

    // The answers, the longest first: only one rank has the result.
    std::vector<std::string> ask(std::string_view request) {
        for (const Descriptor &rank : ranks_)
            send_message(rank.number, request);
        std::vector<std::string> answers;
        for (const Descriptor &rank : ranks_) {
            std::optional<std::string> answer = receive_message(rank.number);
            if (!answer)
                give_up();
            answers.push_back(std::move(*answer));
        }
        std::ranges::sort(answers, std::greater{}, &std::string::size);
        return answers;
    }

    // The seconds of the slowest rank.
    double run() {
        double longest = 0;
        for (const std::string &answer : ask(run_request))
            longest = std::max(longest, *values_in<double>(answer, 1));
        return longest;
    }

    static constexpr int count = 2;

  private:
    [[noreturn]] void give_up() {
        mpirun_->finish();
        throw std::runtime_error("the ranks ended without answering");
    }

    ScratchFolder folder_;
    std::optional<Process> mpirun_;
    std::array<Descriptor, count> ranks_;
};

// The case supplies the input and the check; both sides run under mpirun.
template <class Workload>
void measure(const Bench &bench, const std::string &name, Workload &&workload) {
    const std::string input(workload.input());
    const auto start = [&](const char *program) -> Side {
        const auto ranks = std::make_shared<Ranks>(program, name, workload.sizes());
        return {[ranks] { return ranks->run(); }, [ranks] { return ranks->ask(result_request)[0]; },
                ranks->ask(input)[0]};
    };
    Case both = workload.against({{"MPI", 0.97, [&] { return start("ctrl-baseline-mpi"); }}});
    both.ours = start("ctrl-on-ranks");
    bench.measure(both);
}

} // namespace

void run_D1(const Bench &bench) {
    const OpenControllers ctrl("cpu", CTRL_POLICY_ASYNC);
    if (Ctrl_Device(ctrl.host).units < Ranks::count)
        throw Unavailable("it needs two cores");
    if (bench.quick) {
        measure(bench, "hotspot", HotspotCase(ctrl, 102, 5, false));
        measure(bench, "himeno", HimenoCase(ctrl.device, "10x11x37", 3));
        return;
    }
    measure(bench, "hotspot", HotspotCase(ctrl, 1024, 400, false));
    measure(bench, "hotspot", HotspotCase(ctrl, 4096, 30, false));
    measure(bench, "himeno", HimenoCase(ctrl.device, "S", 100));
    measure(bench, "himeno", HimenoCase(ctrl.device, "M", 16));
}

} // namespace bench
