// A group against its members: compute-bound launches against the sum of their rates, and launches
// of every other sort against each member alone.
#include <apps/common/devices.hpp>
#include <apps/common/stopwatch.hpp>
#include <apps/common/tile_owner.hpp>
#include <apps/common/tolerance.hpp>
#include <apps/gemm/gemm.hpp>
#include <apps/small/small_kernel.hpp>
#include <compare/conditions.hpp>
#include <compare/hotspot_case.hpp>

#include <deque>

CTRL_FUNCTION(uint64_t collatz_start(int64_t index) {
    return (index * 2654435761) % (1 << 28) + 1;
});

CTRL_KERNEL_PROTO(collatz, 1, GENERIC, 1, OUT, HitTile_float, lengths);
CTRL_KERNEL_ACCESS(collatz, lengths, CTRL_BLOCK);
CTRL_KERNEL(collatz, GENERIC, KHitTile_float lengths, {
    int length = 0;
    for (uint64_t n = collatz_start(threadId.x); n != 1; length++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    hit(lengths, threadId.x) = length;
});

namespace bench {
namespace {

// Makes the same case for any controller, with tiles of its own, which the case keeps alive.
using Maker = std::function<Case(Controllers)>;

Case collatz_case(Controllers ctrl, int64_t count, int64_t launches) {
    const auto own = std::make_shared<TileOwner>();
    const HitTile_float lengths = (*own)(Ctrl_Alloc(ctrl.device, float, hitNewShapeSize(count)));
    const auto run = [=] {
        Ctrl_Discard(ctrl.device, lengths);
        ctrl.sync();
        const Stopwatch clock;
        for (int64_t launch = 0; launch < launches; launch++)
            Ctrl_Launch(ctrl.device, collatz, Ctrl_Threads(count), lengths);
        ctrl.sync();
        return clock.seconds();
    };
    const auto result = [own, lengths, count] {
        return std::string(bytes_of(&hitGet(lengths, 0), count));
    };
    const auto check = [count](std::string_view bytes) {
        const auto *found = values_in<float>(bytes, count);
        Tolerance exact("the length of sequence", 0);
        for (int64_t i = 0; i < count; i++) {
            int length = -1;
            for (uint64_t n = collatz_start(i), odd = 0; odd != 1; n = 3 * odd + 1) {
                odd = n >> std::countr_zero(n);
                length += std::countr_zero(n) + 1;
            }
            exact.check(i, found[i], length);
        }
    };
    return {
        fmt::format("{} Collatz sequences", count), launches, "launch", {run, result}, {}, check};
}

Case gemm_case(Controllers ctrl, int64_t size, int64_t steps, GemmKernel kernel) {
    const auto gemm = std::make_shared<Gemm<float>>(ctrl.device, size, kernel);
    const size_t count = size * size;
    const auto start =
        std::make_shared<std::vector<float>>(&hitGet(gemm->c, 0), &hitGet(gemm->c, 0) + count);
    const auto run = [=] {
        std::ranges::copy(*start, hit_tileData(gemm->c));
        gemm->warm_up();
        ctrl.sync();
        const Stopwatch clock;
        for (int64_t step = 0; step < steps; step++)
            gemm->step();
        ctrl.sync();
        return clock.seconds();
    };
    return {fmt::format("GEMM {}, {}", size,
                        kernel == GemmKernel::best ? "each device's best kind"
                                                   : "OpenBLAS on the CPU and GENERIC elsewhere"),
            steps,
            "launch",
            {run, [=] { return std::string(bytes_of(&hitGet(gemm->c, 0), count)); }},
            {},
            [=](std::string_view c) { gemm->problem.check(values_in<float>(c, count), steps); }};
}

// A single launch starts from the host's data, and ends with the result there.
Case vecmul_case(Controllers ctrl, int64_t size, int64_t launches) {
    const std::shared_ptr<SmallKernel> kernel = vecmul_kind.make(size);
    const auto run = [=] {
        if (launches == 1)
            kernel->recall_inputs();
        const Stopwatch clock;
        for (int64_t launch = 0; launch < launches; launch++)
            kernel->launch(ctrl.device);
        kernel->result();
        return clock.seconds();
    };
    return {
        fmt::format("vecmul of {} elements{}", size, launches == 1 ? ", from host to host" : ""),
        launches,
        "launch",
        {run, [=] { return std::string(kernel->result()); }},
        {},
        [=](std::string_view bytes) { kernel->check(bytes); }};
}

Case stencil_case(Controllers ctrl, int64_t side, int64_t steps) {
    const auto hotspot = std::make_shared<HotspotCase>(ctrl, side, steps, false);
    Case made = hotspot->against({});
    made.check = [hotspot, check = made.check](std::string_view bytes) { check(bytes); };
    return made;
}

class Contest {
  public:
    Contest(const Bench &bench, const std::string &group)
        : bench_(bench), group_(group, CTRL_POLICY_ASYNC) {
        for (const std::string &name : members_of(group_.device))
            members_.emplace_back(name, CTRL_POLICY_ASYNC);
        if (members_.size() < 2)
            throw Unavailable(group + " is not a group, such as cpu+opencl:0");
    }

    // The sum of the rates is that of the members' latest turns.
    void measure(const Maker &make, bool against_sum) const {
        Case ours = make(group_);
        ours.name += fmt::format(", on {}", Ctrl_Device(group_.device).name);
        double rates = 0;
        for (const Controllers &member : members_) {
            const Case alone = make(member);
            const auto run = [alone, &rates] {
                const double seconds = alone.ours.run();
                rates += 1 / seconds;
                return seconds;
            };
            ours.peers.push_back(
                {fmt::format("{} alone", Ctrl_Device(member.device).name), 0.98, [alone, run] {
                     return Side{run, alone.ours.result};
                 }});
        }
        if (against_sum)
            ours.peers.push_back(
                bound("the sum of their rates", 0.9, [&] { return 1 / std::exchange(rates, 0); }));
        bench_.measure(ours);
    }

  private:
    const Bench &bench_;
    OpenControllers group_;
    std::deque<OpenControllers> members_;
};

std::string usual_group() {
    if (cpu_and_cuda().size() > 1)
        return "cpu+cuda:0";
    require_device("opencl");
    return "cpu+opencl:0";
}

// PoCL runs on the host's cores too, so each member gets half of them.
std::vector<std::string> half_the_cores_each() {
    const OpenControllers host("cpu", CTRL_POLICY_SYNC);
    const int half = std::max(1, Ctrl_Device(host.host).units / 2);
    return {fmt::format("CTRL_THREADS={}", half), fmt::format("POCL_MAX_PTHREAD_COUNT={}", half),
            fmt::format("OPENBLAS_NUM_THREADS={}", half)};
}

} // namespace

void run_M1(const Bench &bench) {
    const std::string group = bench.device.empty() ? usual_group() : bench.device;
    const bool gpu = group.find("cuda") != std::string::npos;
    if (!gpu && bench.handed_over(half_the_cores_each()))
        return;
    const Contest contest(bench, group);
    const auto size = [&](int64_t quick, int64_t on_cores, int64_t on_gpu) {
        return bench.quick ? quick : gpu ? on_gpu : on_cores;
    };
    const int64_t launches = size(2, 4, 4);

    // A GPU outruns the CPU many times over on one and the same body, so there the CPU has a
    // library.
    contest.measure(
        [&](Controllers ctrl) {
            return gpu ? gemm_case(ctrl, size(75, 0, 3072), launches, GemmKernel::openblas)
                       : collatz_case(ctrl, size(5001, 100'000, 0), launches);
        },
        true);
    for (const Maker &make : std::initializer_list<Maker>{
             [&](Controllers ctrl) { return vecmul_case(ctrl, 256, size(20, 5000, 5000)); },
             [&](Controllers ctrl) {
                 return stencil_case(ctrl, size(101, 2048, 4096), size(5, 20, 30));
             },
             [&](Controllers ctrl) { return vecmul_case(ctrl, size(5001, 1 << 24, 1 << 25), 1); },
             [&](Controllers ctrl) {
                 return gemm_case(ctrl, size(75, 512, 3072), launches, GemmKernel::best);
             }})
        contest.measure(make, false);
}

} // namespace bench
