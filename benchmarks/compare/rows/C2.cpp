// A wavefront and a Cholesky factoring on views of one tile, against StarPU and OpenMP tasks: how
// small a task can be at half of the ideal speed.
#include <apps/common/controllers.hpp>
#include <apps/common/stopwatch.hpp>
#include <apps/common/tile_owner.hpp>
#include <baselines/common/host_array.hpp>
#include <baselines/common/task_graph.hpp>
#include <compare/efficiency.hpp>
#include <compare/measure.hpp>
#include <compare/peer.hpp>
#include <compare/scratch_folder.hpp>

#include <fmt/core.h>

#include <map>

using bench::TaskBody;
using bench::TaskShape;

CTRL_KERNEL_PROTO(task_of_one, 1, CPU, 3, INVAL, TaskBody, body, INVAL, TaskShape, shape, IO,
                  HitTile_double, own);
CTRL_KERNEL(task_of_one, CPU, TaskBody body, TaskShape shape, KHitTile_double own,
            { bench::run_task(body, shape, own.data, nullptr, nullptr); });

CTRL_KERNEL_PROTO(task_of_two, 1, CPU, 4, INVAL, TaskBody, body, INVAL, TaskShape, shape, IO,
                  HitTile_double, own, IN, HitTile_double, a);
CTRL_KERNEL(task_of_two, CPU, TaskBody body, TaskShape shape, KHitTile_double own,
            KHitTile_double a, { bench::run_task(body, shape, own.data, a.data, nullptr); });

CTRL_KERNEL_PROTO(task_of_three, 1, CPU, 5, INVAL, TaskBody, body, INVAL, TaskShape, shape, IO,
                  HitTile_double, own, IN, HitTile_double, a, IN, HitTile_double, b);
CTRL_KERNEL(task_of_three, CPU, TaskBody body, TaskShape shape, KHitTile_double own,
            KHitTile_double a, KHitTile_double b,
            { bench::run_task(body, shape, own.data, a.data, b.data); });

namespace bench {
namespace {

constexpr double target = 4;
constexpr const char *our_name = "libctrl";

using Sizes = std::vector<int64_t>; // as TaskGraph takes them

// The views are made off the clock, as StarPU's handles are.
class OnViews {
  public:
    OnViews(PCtrl ctrl, const TaskGraph &graph)
        : ctrl_(ctrl), graph_(graph),
          matrix_(own_(
              Ctrl_Alloc(ctrl, double, hitNewShapeSize(graph.shape.stride, graph.shape.stride)))) {
        const int64_t last = graph.shape.side - 1;
        for (int block = 0; block < graph.blocks(); block++) {
            const int64_t i = graph.first_row(block), j = graph.first_column(block);
            views_.push_back(Ctrl_Select(double, matrix_, hitShape((i, i + last), (j, j + last))));
        }
    }

    double run() {
        graph_.fill(hit_tileData(matrix_));
        const Ctrl_Thread one = Ctrl_Threads(1);
        const Stopwatch clock;
        for (const Task &task : graph_.tasks) {
            const auto [own, a, b] = task.blocks;
            if (task.inputs == 0)
                Ctrl_Launch(ctrl_, task_of_one, one, task.body, graph_.shape, views_[own]);
            else if (task.inputs == 1)
                Ctrl_Launch(ctrl_, task_of_two, one, task.body, graph_.shape, views_[own],
                            views_[a]);
            else
                Ctrl_Launch(ctrl_, task_of_three, one, task.body, graph_.shape, views_[own],
                            views_[a], views_[b]);
        }
        Ctrl_GlobalSync(ctrl_);
        return clock.seconds();
    }

    std::string result() const {
        return std::string(bytes_of(&hitGet(matrix_, 0), graph_.cells()));
    }

  private:
    PCtrl ctrl_;
    const TaskGraph &graph_;
    TileOwner own_;
    HitTile_double matrix_;
    std::vector<HitTile_double> views_;
};

double run_serially(const TaskGraph &graph, double *matrix) {
    graph.fill(matrix);
    const std::vector<double *> at = graph.block_addresses(matrix);
    const Stopwatch clock;
    for (const auto &[body, inputs, blocks] : graph.tasks)
        run_task(body, graph.shape, at[blocks[0]], at[blocks[1]], at[blocks[2]]);
    return clock.seconds();
}

// One graph at rising task sizes.
class Sweep {
  public:
    Sweep(PCtrl ctrl, std::string name) : ctrl_(ctrl), name_(std::move(name)) {}

    void add_size(const Sizes &sizes, int repeats) {
        const TaskGraph graph(sizes);
        OnViews ours(ctrl_, graph);
        const HostArray<double> expected(graph.cells());
        Side serial = {[&] { return run_serially(graph, expected.data()); },
                       [&] { return std::string(expected.bytes()); }};
        const Case the_case = {name_,
                               std::ssize(graph.tasks),
                               "task",
                               {[&] { return ours.run(); }, [&] { return ours.result(); }},
                               {{"serial", 0, [&] { return serial; }},
                                {"StarPU", target, starpu_baseline("graph", sizes, home_)},
                                {"OpenMP", target, openmp_baseline("graph", sizes)}},
                               [&](std::string_view found) {
                                   if (found != expected.bytes())
                                       throw std::runtime_error(
                                           "verification failed: not the serial result");
                               }};
        const Measurement found = measure(the_case, repeats);

        const double serial_seconds = found.peers[0].median();
        lines_.push_back({fmt::format("{} tasks on {}x{}", the_case.count, sizes[1], sizes[1]),
                          {serial_seconds / the_case.count * 1e6}});
        record(our_name, found.ours, serial_seconds);
        for (size_t i = 1; i < found.peers.size(); i++)
            record(the_case.peers[i].name, found.peers[i], serial_seconds);
    }

    Table efficiencies() const {
        Table table{
            fmt::format("{}: efficiency on {} cores", name_, cores_), {{"us/task", 3}}, lines_};
        for (const Curve &curve : curves_)
            table.columns.push_back({curve.name + " %", 1});
        return table;
    }

    Table half_points() const {
        Table table{name_ + ": the task size at 50% efficiency", {{"us/task", 3}, {"ratio", 2}}};
        std::vector<HalfPoint> points;
        for (const Curve &curve : curves_) {
            const HalfPoint point = points.emplace_back(half_point(curve.points));
            table.lines.push_back({curve.name,
                                   {point.size},
                                   point.place == below   ? "or less: it never falls below 50%"
                                   : point.place == above ? "or more: it never reaches 50%"
                                                          : ""});
        }
        for (const auto &[name, reason] : skipped_)
            table.lines.push_back({name, {}, "skipped: " + reason});
        if (points.size() > 1) {
            const HalfPoint best =
                *std::ranges::min_element(points.begin() + 1, points.end(), {}, &HalfPoint::size);
            table.lines.push_back({"the best peer over ours",
                                   {best.size, best.size / points[0].size},
                                   verdict(points[0], best)});
        }
        return table;
    }

  private:
    using enum HalfPoint::Place;

    struct Curve {
        std::string name;
        std::vector<EfficiencyPoint> points{};
    };

    // A crossing outside the sweep makes the ratio a bound, which may not settle the matter.
    static std::string verdict(HalfPoint ours, HalfPoint peer) {
        const bool may_be_more = ours.place == below || peer.place == above;
        const bool may_be_less = ours.place == above || peer.place == below;
        const bool met = peer.size >= target * ours.size;
        return fmt::format("{}target {}x: {}",
                           may_be_more == may_be_less ? ""
                           : may_be_more              ? "or more, "
                                                      : "or less, ",
                           target,
                           (met ? may_be_less : may_be_more) ? "undecided"
                           : met                             ? "met"
                                                             : "missed");
    }

    void record(const std::string &name, const Outcome &outcome, double serial_seconds) {
        if (outcome.status == Outcome::Status::failed)
            throw std::runtime_error(fmt::format("{}, {}: {}", name_, name, outcome.note));
        if (!outcome.measured()) {
            skipped_[name] = outcome.note;
            return;
        }
        auto curve = std::ranges::find(curves_, name, &Curve::name);
        if (curve == curves_.end())
            curve = curves_.insert(curve, {name});
        Table::Line &line = lines_.back();
        const double efficiency = serial_seconds / (cores_ * outcome.median());
        curve->points.push_back({line.figures[0], efficiency});
        line.figures.push_back(100 * efficiency);
        if (!outcome.note.empty())
            line.note += fmt::format("({}: {})", name, outcome.note);
    }

    PCtrl ctrl_;
    std::string name_;
    int cores_ = Ctrl_Device(ctrl_).units;
    ScratchFolder home_;
    std::vector<Table::Line> lines_;
    std::vector<Curve> curves_; // ours first
    std::map<std::string, std::string> skipped_;
};

} // namespace

// Graphs of larger tasks have fewer, to save time, but always enough to keep every core busy.
void run_C2(const Bench &bench) {
    const OpenControllers ctrl("cpu", CTRL_POLICY_ASYNC);
    const int64_t cores = Ctrl_Device(ctrl.device).units;
    const auto sweep = [&](const char *name, const std::vector<Sizes> &all_sizes) {
        Sweep sweep(ctrl.device, name);
        for (const Sizes &sizes : all_sizes)
            sweep.add_size(sizes, bench.repeats);
        bench.report(sweep.efficiencies());
        bench.report(sweep.half_points());
    };
    if (bench.quick) {
        sweep("Wavefront", {{5, 8, 100}});
        sweep("Cholesky", {{4, 5, 0}});
        return;
    }

    std::vector<Sizes> waves, factorings;
    for (const int64_t rounds : {16, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 20'000, 64'000}) {
        const auto across = std::min<int64_t>(std::sqrt(4e6 * cores / rounds), 48);
        waves.push_back({1 + std::max(across, 4 * cores + 8), 8, rounds});
    }
    for (const int64_t side : {4, 6, 8, 10, 12, 16, 20, 24, 32, 48, 72})
        factorings.push_back(
            {std::max(std::min<int64_t>(480 / side, 24), 3 * cores / 2 + 7), side, 0});
    sweep("Wavefront", waves);
    sweep("Cholesky", factorings);
}

} // namespace bench
