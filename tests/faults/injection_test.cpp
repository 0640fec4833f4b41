// Fails each operation of a program in turn. With CTRL_TEST_DEVICES it fails every one on those
// devices; without, a sample on the mocks, which CTRL_TEST_SEED shifts.
#include "faults/features.hpp"
#include "faults/injector.hpp"
#include "process/child.hpp"
#include "random/profiles.hpp"
#include "support/paths.hpp"
#include "support/settings.hpp"

#include <sys/mman.h>

#include <thread>

namespace ctrl::test {
namespace {

struct Fault {
    const char *name;
    Operation operation;
    bool may_pass;      // the runtime may find a way round it
    bool may_spoil;     // a request fails; otherwise a call is refused
    bool needs_a_start; // it comes only once in a process, or ends the device
    std::uint64_t odds; // one in so many fails in a random program; 0 for none
    const char *says = injected;
};

constexpr std::array<Fault, 11> faults{{
    {"Opening", Operation::opening, false, false, true, 0},
    {"Compile", Operation::compile, false, false, true, 2},
    {"Allocation", Operation::allocation, true, false, false, 3, "memory"},
    {"Hiccup", Operation::hiccup, true, false, false, 0, "memory"},
    {"Workspace", Operation::workspace, false, true, true, 0},
    {"Staging", Operation::staging, false, true, true, 2},
    {"Pin", Operation::pin, true, false, false, 3},
    {"HostAllocation", Operation::host, true, false, true, 3, "the host is out of memory"},
    {"Copy", Operation::copy, false, true, false, 40},
    {"Launch", Operation::launch, false, true, false, 20},
    {"Loss", Operation::loss, false, true, true, 200},
}};

void PrintTo(const Fault &fault, std::ostream *out) {
    *out << fault.name;
}

std::vector<Fault> recurring_faults() {
    std::vector<Fault> chosen(faults.begin(), faults.end());
    std::erase_if(chosen, [](const Fault &fault) { return fault.odds == 0; });
    return chosen;
}

// A sweep over one kind of operation. It is shared with the child processes, one at a time.
struct Sweep {
    std::int64_t successes, stride;
    int fired = 0, surfaced = 0;
    bool ended = false;
};

// A device that is out of memory gives up all that the runtime keeps there for reuse.
void require_no_leak(const std::string &device) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    do {
        REQUIRE(std::chrono::steady_clock::now() < deadline);
        for (const std::string name : {device.c_str(), "mock:0", "mock:1"}) {
            PCtrl ctrl = open_async(name.c_str());
            const Tile tile = new_tile(1000);
            injector.arm(Operation::allocation, 0);
            Ctrl_MoveTo(ctrl, tile);
            injector.disarm();
            Ctrl_Free(ctrl, tile);
            REQUIRE(Ctrl_Destroy(ctrl) == CTRL_OK);
        }
    } while (injector.buffers > 0);
}

// Even with a kernel that the device has never compiled.
void require_a_group_to_go_on(const std::string &device, CtrlPolicy policy) {
    PCtrl group = Ctrl_Open(("cpu+" + (device == "cpu" ? "mock:1" : device)).c_str(), policy);
    const Tile from = new_tile(3), to = new_tile(3);
    store(from, {1, 2, 3});
    REQUIRE(assign(group, from, to) == CTRL_OK);
    REQUIRE(values(to) == sequence(3, 1));
}

void judge(const Fault &fault, const Story &story) {
    const auto say = [&](bool condition, const char *rule) {
        for (const auto &lines : {story.errors, story.spoiled})
            for (const std::string &line : condition ? std::vector<std::string>() : lines)
                std::fprintf(stderr, "  %s\n", line.c_str());
        require(condition, rule);
    };
    say(fault.may_pass || !story.errors.empty(), "the error surfaces");
    for (const std::string &error : story.errors)
        say(error.find(fault.says) != std::string::npos, "each error names the cause");
    say(std::ranges::count(story.spoiled, "cpu alone") == 0, "the CPU goes on");
    // Neither a stream nor a library that lacks its workspace can make a refused call again.
    const bool may_spoil =
        fault.may_spoil || std::ranges::count(story.spoiled, "pipelines") +
                                   std::ranges::count(story.spoiled, "libraries") >
                               0;
    if (fault.operation != Operation::loss)
        say(story.spoiled.size() <= (may_spoil ? 1 : 0), "independent work goes on");
}

void go_on(Sweep &sweep, const Fault &fault, const std::string &device, CtrlPolicy policy) {
    setenv("CTRL_MEMORY_LIMIT", feature_limit, 1);
    do {
        alarm(4 * patience.count());
        injector.arm(fault.operation, sweep.successes);
        const Story story = use_every_feature(device, policy);
        injector.disarm();
        sweep.ended = !injector.fired();
        if (!sweep.ended)
            judge(fault, story);
        if (fault.operation != Operation::loss)
            require_no_leak(device);
        else
            require_a_group_to_go_on(device, policy);
        sweep.fired += !sweep.ended;
        sweep.surfaced += !story.errors.empty();
        sweep.successes += sweep.stride;
    } while (!sweep.ended && !fault.needs_a_start);
}

int with_stand_ins(const Action &program) {
    return status_of(start_child([&] {
        add_backend_folder(program_folder() / BIN_TO_STAND_INS);
        Ctrl_SetErrorMode(CTRL_ERRORS_RETURN);
        run_as_main(program);
    }));
}

class Injection : public testing::TestWithParam<Fault> {
  protected:
    void sweep_on(const std::string &device, CtrlPolicy policy, std::int64_t first,
                  std::int64_t stride) {
        const std::shared_ptr<void> page(
            mmap(nullptr, sizeof(Sweep), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0),
            [](void *address) { munmap(address, sizeof(Sweep)); });
        Sweep &sweep = *std::construct_at(static_cast<Sweep *>(page.get()), first, stride);
        const std::string where = device + (policy == CTRL_POLICY_SYNC ? ", sync" : ", async");
        while (!sweep.ended) {
            ASSERT_EQ(with_stand_ins([&] { go_on(sweep, GetParam(), device, policy); }), 0)
                << where << ", after " << sweep.successes << " had succeeded";
        }
        std::printf("%s on %s: %d injected, %d reported\n", GetParam().name, where.c_str(),
                    sweep.fired, sweep.surfaced);
        fired += sweep.fired;
    }

    int fired = 0;
};

TEST_P(Injection, SurfacesSparesTheRestAndLeaksNothing) {
    const bool thorough = std::getenv("CTRL_TEST_DEVICES") != nullptr;
    const std::vector<std::string> devices =
        thorough ? named_devices() : std::vector<std::string>{"mock:0", "mock:3"};
    const auto stride =
        static_cast<std::int64_t>(setting("CTRL_TEST_STRIDE", thorough                   ? 1
                                                              : GetParam().needs_a_start ? 16
                                                                                         : 4));
    auto shift = static_cast<std::int64_t>(setting("CTRL_TEST_SEED", 0));
    for (const std::string &device : devices) {
        if (!is_present(device))
            GTEST_SKIP() << "there is no " << device;
        for (const CtrlPolicy policy : {CTRL_POLICY_ASYNC, CTRL_POLICY_SYNC})
            sweep_on(device, policy, shift++ % stride, stride);
    }
    if (fired == 0 && !HasFailure())
        GTEST_SKIP() << "these devices make no such operation";
}

class RandomInjection : public testing::TestWithParam<Fault> {};

TEST_P(RandomInjection, NeverMakesAResultWrong) {
    const Fault &fault = GetParam();
    std::vector<std::string> devices = named_devices();
    if (devices.empty())
        devices = {"cpu", "mock:0", "mock:1", "mock:2", "mock:3"};
    const std::uint64_t first = setting("CTRL_TEST_SEED", 1);
    const std::uint64_t end = first + setting("CTRL_TEST_COUNT", 6);
    // A device stays lost.
    const std::uint64_t together = fault.operation == Operation::loss ? 2 : end - first;
    for (const bool tight : {false, true}) {
        const auto run = [&](std::uint64_t seed) {
            alarm(4 * patience.count());
            const Profile profile{.steps = 150,
                                  .elements = tight ? (seed % 4 < 2 ? fits / 3 : fits) : 200,
                                  .steps_per_wait = 10,
                                  .groups = seed % 2 == 1,
                                  .priorities = seed % 8 == 7,
                                  .rank = seed % 3 == 0 ? 0 : 2,
                                  .faults = true};
            injector.scatter(fault.operation, fault.odds, seed);
            const std::string failure = run_random_program(seed, profile, devices);
            injector.disarm();
            require(failure.empty(), ("seed " + std::to_string(seed) + ": " + failure).c_str());
        };
        for (std::uint64_t seed = first; seed < end; seed += together) {
            const Action program = [&] {
                if (tight)
                    setenv("CTRL_MEMORY_LIMIT", tight_limit, 1);
                for (std::uint64_t i = 0; i < together; i++)
                    run(seed + i);
            };
            ASSERT_EQ(with_stand_ins(program), 0)
                << "from seed " << seed << (tight ? ", tight" : "");
        }
    }
}

INSTANTIATE_TEST_SUITE_P(, Injection, testing::ValuesIn(faults), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, RandomInjection, testing::ValuesIn(recurring_faults()),
                         testing::PrintToStringParamName());

} // namespace
} // namespace ctrl::test
