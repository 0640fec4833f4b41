// The experiment that Controllers was judged by: each application, hand-written and on libctrl,
// under both policies, and the share of the time that overlap saves.
#include <apps/common/stopwatch.hpp>
#include <apps/sobel/file_video.hpp>
#include <compare/hotspot_case.hpp>
#include <compare/matpow_case.hpp>
#include <compare/measure.hpp>
#include <compare/opencl_peer.hpp>
#include <compare/scratch_folder.hpp>
#include <compare/sobel_clip.hpp>

#include <fmt/core.h>

#include <fstream>

namespace bench {
namespace {

constexpr int threshold = 128;

// A raw clip in a file, to be filtered into another. A side's result is that one's path.
class ClipOnDisk {
  public:
    ClipOnDisk(PlaneSize size, int64_t frames)
        : size_(size), frames_(frames),
          clip_(yuv420_layout(size.cols, size.rows), distinct_frames, threshold) {
        OutputFile file(path_);
        for (int64_t frame = 0; frame < frames; frame++)
            file.write(clip_.frame(frame));
        file.commit();
    }

    Case on(Controllers ctrl, const OpenclDevice &device, CtrlPolicy policy) {
        const std::string output = fmt::format("{}.{}", path_, name_of(policy));
        const auto sobel =
            std::make_shared<Sobel>(ctrl.device, clip_.layout, sobel_buffers(policy));
        const auto run = [=, this] {
            std::filesystem::remove(output);
            const Stopwatch clock;
            VideoReader reader(path_, size_);
            VideoWriter writer(ctrl.device, output, reader.format());
            sobel->run(reader.source(ctrl.device), writer.sink(), threshold);
            ctrl.sync();
            const double seconds = clock.seconds();
            writer.commit();
            return seconds;
        };
        return {"",
                frames_,
                "frame",
                {run, [=] { return std::string(output); }},
                {device.peer("sobel-files", policy, {size_.cols, size_.rows, frames_, threshold},
                             path_)},
                [this](std::string_view path) { check(std::string(path)); }};
    }

  private:
    static constexpr int64_t distinct_frames = 5;

    void check(const std::string &path) {
        std::ifstream file(path, std::ios::binary);
        std::string found(frame_bytes(clip_.layout), 0);
        for (int64_t frame = 0; frame < frames_; frame++) {
            if (!file.read(found.data(), found.size()))
                throw std::runtime_error(
                    fmt::format("verification failed: there is no frame {}", frame));
            clip_.check_frame(found, frame);
        }
    }

    PlaneSize size_;
    int64_t frames_;
    SobelClip clip_;
    ScratchFolder folder_;
    std::string path_ = folder_.path() + "/clip.yuv";
};

double seconds_of(const Outcome &outcome) {
    if (outcome.status == Outcome::Status::skipped)
        throw Unavailable(outcome.note);
    if (!outcome.measured())
        throw std::runtime_error(outcome.note);
    return outcome.median();
}

class Experiment {
  public:
    Experiment(const Bench &bench, const OpenclDevice &device) : bench_(bench), device_(device) {}

    template <class Application>
    void over_sizes(const char *title, const char *workload, const std::vector<int64_t> &sizes,
                    int64_t steps, auto... options) const {
        steps = shortened(steps);
        Table table = blank(fmt::format("{}, {} steps", title, steps));
        for (const int64_t size : bench_.quick ? std::vector<int64_t>{48, 80} : sizes) {
            Application sync(sync_, size, steps, options...),
                async(async_, size, steps, options...);
            add(table, std::to_string(size),
                sync.against(
                    {device_.peer(workload, CTRL_POLICY_SYNC, sync.sizes(), sync.input())}),
                async.against(
                    {device_.peer(workload, CTRL_POLICY_ASYNC, async.sizes(), async.input())}));
        }
        bench_.report(table);
    }

    void sobel() const {
        const PlaneSize size = bench_.quick ? PlaneSize{143, 175} : PlaneSize{1080, 1920};
        Table table = blank(fmt::format("Sobel {}x{}, file to file", size.cols, size.rows));
        for (const int64_t frames : {120, 240, 300, 360}) {
            ClipOnDisk clip(size, shortened(frames));
            add(table, fmt::format("{} frames", shortened(frames)),
                clip.on(sync_, device_, CTRL_POLICY_SYNC),
                clip.on(async_, device_, CTRL_POLICY_ASYNC));
        }
        bench_.report(table);
    }

  private:
    int64_t shortened(int64_t count) const {
        return std::max<int64_t>(count / bench_.shorten / (bench_.quick ? 20 : 1), 2);
    }

    Table blank(const std::string &title) const {
        return {fmt::format("{}, {}", title, device_.name),
                {{"sync s", 4}, {"async s", 4}, {"overlap %", 1}}};
    }

    // All four sides take turns, as the peers of one case.
    void add(Table &table, const std::string &name, Case sync, const Case &async) const {
        sync.peers.push_back({"", 0, [&] { return async.ours; }});
        sync.peers.push_back(async.peers.at(0));
        const Measurement found = measure(sync, bench_.repeats);
        const double ours_sync = seconds_of(found.ours), native_sync = seconds_of(found.peers[0]);
        const double ours = seconds_of(found.peers[1]), native = seconds_of(found.peers[2]);
        table.lines.push_back(
            {name + ", native", {native_sync, native, 100 * (1 - native / native_sync)}});
        table.lines.push_back(
            {name + ", libctrl",
             {ours_sync, ours, 100 * (1 - ours / ours_sync)},
             fmt::format("overhead {:+.1f}% sync, {:+.1f}% async",
                         100 * (ours_sync / native_sync - 1), 100 * (ours / native - 1))});
    }

    const Bench &bench_;
    const OpenclDevice &device_;
    OpenControllers sync_{device_.name, CTRL_POLICY_SYNC}, async_{device_.name, CTRL_POLICY_ASYNC};
};

} // namespace

void run_Controllers(const Bench &bench) {
    for (const OpenclDevice &device : opencl_devices()) {
        const Experiment experiment(bench, device);
        experiment.over_sizes<HotspotCase>("Hotspot", "hotspot", {1024, 2048, 3000, 3500, 4096},
                                           400, true);
        experiment.over_sizes<MatPowCase>("MatPow", "matpow", {640, 1280, 1920, 2560}, 30);
        experiment.sobel();
    }
}

} // namespace bench
