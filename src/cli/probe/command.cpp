#include "command.hpp"

#include "roofline.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/os.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <cmath>
#include <filesystem>

namespace ctrl::cli {
namespace {

using Json = nlohmann::ordered_json;

struct CloseController {
    void operator()(PCtrl ctrl) const { Ctrl_Destroy(ctrl); }
};
using Controller = std::unique_ptr<CtrlController, CloseController>;

Controller open_one(const std::string &name) {
    Controller ctrl(Ctrl_Open(name.c_str(), CTRL_POLICY_ASYNC));
    if (!ctrl)
        throw std::runtime_error(Ctrl_LastError());
    if (std::strchr(Ctrl_Device(ctrl.get()).name, '+'))
        throw std::runtime_error(name + " is a group: name its members one by one");
    return ctrl;
}

std::vector<Controller> open_all(const std::vector<std::string> &names) {
    std::vector<Controller> opened;
    opened.reserve(names.size());
    for (const std::string &name : names)
        opened.push_back(open_one(name));
    if (!names.empty())
        return opened;
    std::vector<CtrlDeviceInfo> devices(Ctrl_ListDevices(nullptr, 0));
    Ctrl_ListDevices(devices.data(), static_cast<int>(devices.size()));
    for (const CtrlDeviceInfo &device : devices)
        if (!device.problem)
            opened.push_back(open_one(device.name));
    return opened;
}

// One step of the work: a failure, as on a device without doubles, costs only its own figure.
void attempt(Profile &profile, const std::string &what, const std::function<void()> &step) {
    const bool terminal = isatty(STDERR_FILENO);
    if (terminal)
        fmt::print(stderr, "{}: {} ", profile.device.name, what);
    try {
        step();
    } catch (const std::exception &error) {
        profile.problems.push_back(fmt::format("{}: {}", what, error.what()));
    }
    if (terminal)
        fmt::print(stderr, "\r\33[K");
}

Profile measure(PCtrl device) {
    Profile p{Ctrl_Device(device)};
    const std::int64_t footprint = probe::usual_footprint(device);
    attempt(p, "memory", [&] { p.bandwidth = probe::memory_bandwidth(device, footprint); });
    if (!p.device.shares_host_memory)
        attempt(p, "link", [&] { p.link = probe::link_bandwidth(device, footprint); });
    attempt(p, "floats", [&] { p.floats = probe::peak_floats(device); });
    attempt(p, "doubles", [&] { p.doubles = probe::peak_doubles(device); });
    attempt(p, "launches", [&] { p.launch = probe::launch_cost(device); });
    return p;
}

std::string for_shell(const std::string &word) {
    return "'" + boost::replace_all_copy(word, "'", "'\\''") + "'";
}

// Runs the ctrl-bench that stands beside this program, and returns its report.
Json run_benchmark(const std::string &arguments, const std::string &device) {
    const auto program =
        std::filesystem::read_symlink("/proc/self/exe").parent_path() / "ctrl-bench";
    if (!exists(program))
        throw std::runtime_error(program.string() + " is not installed");
    const std::string command =
        fmt::format("{} {} --json --device {}", for_shell(program), arguments, for_shell(device));
    using Pipe = std::unique_ptr<std::FILE, int (*)(std::FILE *)>;
    // NOLINTNEXTLINE(bugprone-command-processor): the words that are not our own are quoted
    const Pipe output(popen(command.c_str(), "r"), pclose);
    Json report = output ? Json::parse(output.get(), nullptr, false) : Json();
    if (!report.is_object())
        throw std::runtime_error("this failed: " + command);
    return report;
}

// The streaming ones get data that no cache holds, and steps for a tenth of a second at the roof.
// The products get a few milliseconds of the peak, since a plain kernel is far below it.
void add_benchmarks(Profile &profile, double footprint) {
    const double bytes = footprint / 2;
    const auto whole = [](double number, double least) { return int64_t(std::max(number, least)); };
    const int64_t steps = whole(0.1 * *profile.bandwidth / footprint, 2);
    const int64_t side = whole(std::cbrt(bytes / 56 / 2), 3);
    const int64_t order = 64 * whole(std::cbrt(0.002 * *profile.floats) / 64, 1);
    const int64_t grid = 64 * whole(std::sqrt(bytes / 12) / 64, 1);
    // Hotspot's time includes its transfers, which more steps make small.
    const double link = profile.link ? profile.link->upload : *profile.bandwidth;
    const int64_t hotspot_steps = whole(30 * *profile.bandwidth / link, steps);
    for (const std::string &arguments : {
             fmt::format("vecmul --size {} --steps {}", whole(bytes / 12, 1), steps),
             fmt::format("pagerank --size {} --steps {}", whole(std::sqrt(bytes / 4), 1), steps),
             fmt::format("himeno --size {0}x{0}x{1} --steps {2}", side, 2 * side, steps),
             fmt::format("fir --size {} --steps {}", whole(bytes / 8, 1), steps),
             fmt::format("hotspot --rows {0} --cols {0} --steps {1}", grid, hotspot_steps),
             fmt::format("matmul --size {} --steps 2", order / 2),
             fmt::format("gemm --size {} --steps 3", order),
         }) {
        const std::string name = arguments.substr(0, arguments.find(' '));
        attempt(profile, name, [&] {
            const Json report = run_benchmark(arguments, profile.device.name);
            profile.benchmarks.push_back(
                {name, report.at("intensity"), report.at("gflops").get<double>() * 1e9});
        });
    }
}

struct Figure {
    const char *key, *heading, *unit;
    std::optional<double> value;
};

std::vector<Figure> figures_of(const Profile &p) {
    const auto if_measured = [](const auto &measured, double value) {
        return measured ? std::optional(value) : std::nullopt;
    };
    const probe::Link link = p.link.value_or(probe::Link{});
    const probe::LaunchCost launch = p.launch.value_or(probe::LaunchCost{});
    return {
        {"memory_gigabytes_a_second", "MEMORY", "GB/s",
         if_measured(p.bandwidth, p.bandwidth.value_or(0) * 1e-9)},
        {"upload_gigabytes_a_second", "UPLOAD", "GB/s", if_measured(p.link, link.upload * 1e-9)},
        {"download_gigabytes_a_second", "DOWNLOAD", "GB/s",
         if_measured(p.link, link.download * 1e-9)},
        {"both_ways_gigabytes_a_second", "BOTH WAYS", "GB/s",
         if_measured(p.link, link.both * 1e-9)},
        {"float_gflops", "FLOAT", "GFLOP/s", if_measured(p.floats, p.floats.value_or(0) * 1e-9)},
        {"double_gflops", "DOUBLE", "GFLOP/s",
         if_measured(p.doubles, p.doubles.value_or(0) * 1e-9)},
        {"launch_microseconds", "LAUNCH", "us", if_measured(p.launch, launch.queued * 1e6)},
        {"round_trip_microseconds", "WITH WAIT", "us",
         if_measured(p.launch, launch.round_trip * 1e6)},
    };
}

void print_json(const std::vector<Profile> &profiles) {
    Json list = Json::array();
    for (const Profile &profile : profiles) {
        Json &entry = list.emplace_back(Json{{"name", profile.device.name},
                                             {"model", profile.device.model},
                                             {"emulator", profile.device.emulator}});
        for (const Figure &figure : figures_of(profile))
            entry[figure.key] = figure.value ? Json(*figure.value) : Json();
        for (const auto &[name, intensity, rate] : profile.benchmarks)
            entry["benchmarks"].push_back(
                {{"name", name}, {"intensity", intensity}, {"gflops", rate * 1e-9}});
        entry["problems"] = profile.problems;
    }
    // A driver's texts need not be UTF-8.
    fmt::print("{}\n", list.dump(2, ' ', false, Json::error_handler_t::replace));
}

void print_table(const std::vector<Profile> &profiles) {
    std::string headings = fmt::format("{:<10}", "DEVICE"), units(headings.size(), ' ');
    for (const Figure &figure : figures_of({})) {
        headings += fmt::format("{:>11}", figure.heading);
        units += fmt::format("{:>11}", figure.unit);
    }
    fmt::print("{}\n{}\n", headings, units);
    for (const Profile &profile : profiles) {
        fmt::print("{:<10}", profile.device.name);
        for (const Figure &figure : figures_of(profile))
            fmt::print("{:>11}", figure.value ? fmt::format("{:.2f}", *figure.value) : "-");
        fmt::print("{}\n", profile.device.emulator ? "  (emulator)" : "");
    }
    for (const Profile &profile : profiles)
        for (const std::string &problem : profile.problems)
            fmt::print("{} was not measured for {}\n", profile.device.name, problem);
}

} // namespace

void probe_devices(const ProbeOptions &options) {
    Ctrl_SetErrorMode(CTRL_ERRORS_RETURN);
    std::vector<Profile> profiles;
    for (const Controller &ctrl : open_all(options.devices)) {
        Profile &profile = profiles.emplace_back(measure(ctrl.get()));
        if (options.svg && profile.has_roof())
            add_benchmarks(profile, probe::usual_footprint(ctrl.get()));
    }
    (options.json ? print_json : print_table)(profiles);
    if (std::ranges::none_of(profiles, &Profile::has_roof))
        throw std::runtime_error("no device could be measured");
    if (options.svg) {
        fmt::buffered_file file(*options.svg, "w");
        file.print("{}", draw_rooflines(profiles));
        file.close();
    }
}

} // namespace ctrl::cli
