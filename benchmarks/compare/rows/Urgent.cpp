// How long a short urgent launch takes, from its issue to its end, while a one-second launch runs.
#include <apps/common/controllers.hpp>
#include <apps/common/stopwatch.hpp>
#include <apps/common/tile_owner.hpp>
#include <compare/conditions.hpp>

#include <algorithm>
#include <cmath>
#include <deque>
#include <thread>

CTRL_KERNEL_PROTO(relax, 1, GENERIC, 2, INVAL, int, rounds, IO, HitTile_float, values);
CTRL_KERNEL(relax, GENERIC, int rounds, KHitTile_float values, {
    float value = hit(values, threadId.x);
    for (int round = 0; round < rounds; round++)
        value = 0.5f * value + 1;
    hit(values, threadId.x) = value;
});

namespace bench {
namespace {

constexpr int64_t short_threads = 1024;
constexpr int urgent_launches = 20;

// The two launches are of one kernel, on two controllers.
class Contest {
  public:
    Contest(const std::string &device, int64_t threads, double seconds)
        : device_(device), threads_(threads), usual_(device, CTRL_POLICY_ASYNC),
          urgent_(device, CTRL_POLICY_ASYNC) {
        run_short();
        run_long();
        alone_ = run_long();
        for (int tries = 0; tries < 12 && std::abs(alone_ / seconds - 1) > 0.2; tries++) {
            rounds_ = static_cast<int>(rounds_ * std::min(seconds / alone_, 16.0)) + 1;
            alone_ = run_long();
        }
    }

    Table::Line measure() {
        Ctrl_SetPriority(urgent_.device, 1);
        std::vector<double> times;
        const double overtaken = run_long([&] {
            for (int i = 0; i < urgent_launches; i++) {
                std::this_thread::sleep_for(
                    std::chrono::duration<double>(alone_ / 2 / urgent_launches));
                times.push_back(1e3 * run_short());
            }
        });
        std::ranges::sort(times);
        return {device_,
                {times[times.size() / 2], times.back(), alone_, overtaken},
                verdict("within 10 ms", times.back() <= 10)};
    }

  private:
    double run_short() {
        const Stopwatch clock;
        Ctrl_Launch(urgent_.device, relax, Ctrl_Threads(short_threads), 1, few_);
        Ctrl_GlobalSync(urgent_.device);
        return clock.seconds();
    }

    double run_long(const std::function<void()> &meanwhile = [] {}) {
        const Stopwatch clock;
        Ctrl_Launch(usual_.device, relax, Ctrl_Threads(threads_), rounds_, many_);
        meanwhile();
        Ctrl_GlobalSync(usual_.device);
        return clock.seconds();
    }

    std::string device_;
    int64_t threads_;
    OpenControllers usual_, urgent_;
    TileOwner own_;
    HitTile_float many_ = own_(hitNewTile(float, hitNewShapeSize(threads_)));
    HitTile_float few_ = own_(hitNewTile(float, hitNewShapeSize(short_threads)));
    int rounds_ = 1;
    double alone_ = 0;
};

} // namespace

void run_Urgent(const Bench &bench) {
    // Once a process has used priorities its long launches are sliced, which other rows should not
    // see.
    if (bench.handed_over({"CTRL_BENCH_APART=1"}))
        return;
    std::deque<Contest> contests;
    for (const std::string &device :
         bench.device.empty() ? cpu_and_cuda() : std::vector{bench.device})
        contests.emplace_back(device, bench.quick ? 1 << 16 : 1 << 24, bench.quick ? 0.02 : 1);
    Table table{"An urgent launch behind a long one",
                {{"median ms", 3}, {"worst ms", 3}, {"long alone s", 3}, {"overtaken s", 3}}};
    for (Contest &contest : contests)
        table.lines.push_back(contest.measure());
    bench.report(table);
}

} // namespace bench
