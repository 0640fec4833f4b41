// ctrl-bench spike
#include "reading_file.hpp"
#include "reference.hpp"

#include <application.hpp>
#include <apps/common/progress.hpp>
#include <apps/common/quote.hpp>

#include <fmt/core.h>

#include <cmath>
#include <sstream>

namespace bench {
namespace {

constexpr int64_t usual_keys = 64, usual_file_keys = 1 << 20;
constexpr int64_t most_distinct = 1 << 25; // a longer seeded stream repeats itself

std::vector<std::string> items_of(const std::string &list) {
    std::vector<std::string> items;
    std::istringstream text(list + ',');
    for (std::string item; std::getline(text, item, ',');)
        items.emplace_back(trim(item, " "));
    return items;
}

int64_t count_in(const std::string &item, const char *option) {
    const std::optional<double> number = to_number(item);
    if (!number || !(*number >= 1 && *number <= 1 << 30) || *number != std::floor(*number))
        throw std::runtime_error(
            fmt::format("{}: {} is not a whole number from 1 to {}", option, quote(item), 1 << 30));
    return int64_t(*number);
}

struct Options {
    std::string input, output, kernels, batches = "auto", replicas = "1", transfers = "copy";
    int64_t tuples = -1, keys = 0;
    bool generate = false;

    // Each combination of the lists.
    std::vector<SpikeSettings> sweep() const {
        std::vector<SpikeSettings> all;
        for (const std::string &transfer : items_of(transfers)) {
            if (transfer != "copy" && transfer != "ring")
                throw std::runtime_error(
                    fmt::format("--transfer: {} is neither copy nor ring", quote(transfer)));
            for (const std::string &count : items_of(replicas))
                for (const std::string &batch : items_of(batches))
                    all.push_back({keys, batch == "auto" ? 0 : count_in(batch, "--batch"),
                                   int(count_in(count, "--replicas")),
                                   transfer == "ring" ? CTRL_TRANSFER_RING : CTRL_TRANSFER_COPY,
                                   generate ? tuples : 0});
        }
        return all;
    }
};

class Runner {
  public:
    Runner(Application &app, const Options &options)
        : options_(options), verifies_(app.verify), output_(app.open_output(options.output)),
          ctrl(app.open()) {
        if (!options.input.empty())
            file_.emplace(options.input, options.keys);
        else if (!options.generate)
            seeded_ =
                seeded_readings(ctrl.host, options.keys, std::min(options.tuples, most_distinct));
        else if (verifies_)
            seeded_readings(ctrl.host, options.keys, options.tuples,
                            [&](Readings part) { reference_.see(part); });
        if (verifies_)
            for_seeded([&](Readings part) {
                reference_.see(part);
                return true;
            });
    }

    CtrlStreamStats run(const SpikeSettings &settings) {
        if (!file_)
            warm_up(settings);
        std::vector<Reading> found;
        SpikeStream stream(ctrl.device, settings, [&](Readings spikes) {
            if (verifies_)
                found.insert(found.end(), spikes.begin(), spikes.end());
            if (output_)
                output_->write(file_ ? file_->format(spikes) : format_readings(spikes));
        });
        Progress progress("tuple", file_ ? 0 : options_.tuples);
        const auto push = [&](Readings part) {
            progress.advance(part.size());
            return stream.push(part);
        };
        for_seeded(push);
        for (Readings part; file_ && !(part = file_->next()).empty() && push(part);)
            if (verifies_)
                reference_.see(part);
        const CtrlStreamStats stats = stream.finish();
        if (verifies_ && options_.generate)
            reference_.check(stream.digest());
        else if (verifies_)
            reference_.check(found);
        if (output_)
            output_->commit();
        return stats;
    }

  private:
    void for_seeded(const std::function<bool(Readings)> &take) const {
        for (int64_t left = seeded_.empty() ? 0 : options_.tuples; left > 0;
             left -= std::ssize(seeded_))
            if (!take(Readings(seeded_).first(std::min(left, std::ssize(seeded_)))))
                return;
    }

    // A first stream leaves the device's memory, and the host's pinned memory, for the next.
    void warm_up(SpikeSettings settings) const {
        const int64_t count = std::min(
            {options_.tuples, most_distinct, settings.batch ? 8 * settings.batch : INT64_MAX});
        settings.generated = std::min(settings.generated, count);
        SpikeStream stream(ctrl.device, settings);
        if (!options_.generate)
            stream.push(Readings(seeded_).first(count));
        stream.finish();
    }

    const Options &options_;
    bool verifies_;
    std::unique_ptr<OutputFile> output_;
    std::optional<ReadingFile> file_;
    std::vector<Reading> seeded_;
    SpikeReference reference_;

  public:
    const OpenControllers ctrl;
};

void check(const Options &options, size_t runs) {
    const auto refuse_if = [](bool wrong, const char *cause) {
        if (wrong)
            throw std::runtime_error(cause);
    };
    const bool has_files = !options.input.empty() || !options.output.empty();
    refuse_if(options.generate && has_files,
              "--generate keeps its tuples on the device, so it has no --input or --output");
    refuse_if(options.generate && options.tuples == 0, "--generate needs at least one tuple");
    refuse_if(runs > 1 && (has_files || !options.kernels.empty()),
              "a sweep has no files: give --batch, --replicas and --transfer one value each");
}

void run(CommandLine &line) {
    Application app(line);
    Options options;
    line.text("--input", options.input,
              "Lines of `key value`, or - for standard input; seeded if absent");
    line.text("--output", options.output,
              "Write the spikes' lines here, or to - for standard output");
    line.integer("--tuples", options.tuples, 0, int64_t{1} << 50,
                 "Seeded tuples: 16777216 unless given");
    line.integer("--keys", options.keys, 1, 1 << 26,
                 "Seeded keys: 64 unless given. A file may have 1048576, or this many");
    line.flag("--generate", options.generate,
              "Make the tuples on the device, and end the spikes there");
    line.text("--batch", options.batches,
              "Tuples in a batch, or a list such as 1024,65536 to sweep");
    line.text("--replicas", options.replicas, "Replicas of the detector, or a list");
    line.text("--transfer", options.transfers, "copy, ring, or copy,ring");
    line.text("--fpga-source", options.kernels,
              "Only write the kernel file, for `ctrl fpga build`");
    line.parse();
    if (!options.input.empty() && options.tuples >= 0)
        throw std::runtime_error("--tuples counts seeded tuples, so it cannot go with --input");
    if (options.tuples < 0)
        options.tuples = 1 << 24;
    if (options.keys == 0)
        options.keys = options.input.empty() ? usual_keys : usual_file_keys;
    const std::vector<SpikeSettings> sweep = options.sweep();
    check(options, sweep.size());
    if (!options.kernels.empty())
        return write_spike_kernels(sweep.front(), options.kernels);

    Runner runner(app, options);
    Report::Table table{{"ring", "replicas", "batch", "seconds", "tuples_a_second", "latency_50",
                         "latency_95", "latency_99"}};
    CtrlStreamStats best{};
    for (const SpikeSettings &settings : sweep) {
        const CtrlStreamStats stats = runner.run(settings);
        table.rows.push_back({double(settings.transfer == CTRL_TRANSFER_RING),
                              double(settings.replicas), double(stats.batch), stats.seconds,
                              stats.tuples_per_second, stats.latency_50, stats.latency_95,
                              stats.latency_99});
        if (stats.tuples_per_second >= best.tuples_per_second)
            best = stats;
    }
    Report report = app.report(runner.ctrl, best.seconds);
    report.add("tuples", best.tuples_in);
    report.add("spikes", best.tuples_out);
    report.add("batch", best.batch);
    report.add("tuples_a_second", best.tuples_per_second);
    report.add("latency_50", best.latency_50);
    report.add("latency_95", best.latency_95);
    report.add("latency_99", best.latency_99);
    if (sweep.size() > 1)
        report.add("sweep", table);
    app.print(report);
}

} // namespace

extern const Command spike_command = {"Find the spikes in a stream of keyed readings", run};

} // namespace bench
