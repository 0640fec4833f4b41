#include "roofline.hpp"

#include "trace/format.hpp"

#include <boost/property_tree/detail/xml_parser_utils.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ctrl::cli {
namespace {

// In pixels.
constexpr int left = 70, top = 40, plot_width = 640, plot_height = 330;
constexpr int width = left + plot_width + 220, chart_height = top + plot_height + 60;

// A logarithmic axis over whole decades.
struct Axis {
    Axis(double least, double most, double start, double length)
        : first(int(std::floor(std::log10(least)))), last(int(std::ceil(std::log10(most)))),
          origin(start), decade(length / (last - first)) {}

    double operator()(double value) const { return origin + (std::log10(value) - first) * decade; }

    int first, last;
    double origin, decade;
};

class Chart {
  public:
    explicit Chart(const Profile &profile)
        : profile_(profile), x_(fit_intensities()), y_(fit_rates()) {}

    std::string draw();

  private:
    template <class... Args>
    void add(fmt::format_string<Args...> format, Args &&...args) {
        body_ += fmt::format(format, std::forward<Args>(args)...) + '\n';
    }

    [[nodiscard]] Axis fit_intensities() const;
    [[nodiscard]] Axis fit_rates() const;
    void draw_grid();
    void draw_roof(double bandwidth, double peak, const char *style);
    void label_slope(const char *name, double bandwidth, int offset);
    void label_peak(const char *name, double peak, int offset);
    void draw_benchmarks();

    const Profile &profile_;
    Axis x_, y_;
    std::string body_;
};

Axis Chart::fit_intensities() const {
    const double ridge = *profile_.floats / *profile_.bandwidth;
    double least = std::min(0.05, ridge / 10), most = 20 * ridge;
    for (const BenchmarkRate &benchmark : profile_.benchmarks) {
        least = std::min(least, benchmark.intensity / 1.2);
        most = std::max(most, benchmark.intensity * 1.2);
    }
    return {least, most, left, plot_width};
}

Axis Chart::fit_rates() const {
    double least = *profile_.bandwidth * std::pow(10, x_.first);
    double most = 1.6 * std::max(*profile_.floats, profile_.doubles.value_or(0));
    for (const BenchmarkRate &benchmark : profile_.benchmarks) {
        least = std::min(least, benchmark.rate / 1.2);
        most = std::max(most, benchmark.rate * 1.2);
    }
    return {least, most, top + plot_height, -plot_height};
}

void Chart::draw_grid() {
    for (int power = x_.first; power <= x_.last; power++)
        add(R"(<path class="grid" d="M{0:.1f} {1}v{2}"/><text x="{0:.1f}" y="{3}" text-anchor="middle">{4:g}</text>)",
            x_(std::pow(10, power)), top, plot_height, top + plot_height + 16, std::pow(10, power));
    for (int power = y_.first; power <= y_.last; power++)
        add(R"(<path class="grid" d="M{0} {1:.1f}h{2}"/><text x="{3}" y="{1:.1f}" dy="4" text-anchor="end">{4:g}</text>)",
            left, y_(std::pow(10, power)), plot_width, left - 6, std::pow(10, power - 9));
    add(R"(<text x="{}" y="{}" text-anchor="middle">operations for each byte</text>)",
        left + plot_width / 2, top + plot_height + 36);
    add(R"svg(<text transform="translate(16 {}) rotate(-90)" text-anchor="middle">GFLOP/s</text>)svg",
        top + plot_height / 2);
}

// The slope begins where it enters the plot, and the level part where the slope meets the peak.
void Chart::draw_roof(double bandwidth, double peak, const char *style) {
    const double start = std::max(std::pow(10, x_.first), std::pow(10, y_.first) / bandwidth);
    const double ridge = std::min(peak / bandwidth, std::pow(10, x_.last));
    if (start < ridge)
        add(R"(<path class="{}" d="M{:.1f} {:.1f}L{:.1f} {:.1f}H{}"/>)", style, x_(start),
            y_(start * bandwidth), x_(ridge), y_(ridge * bandwidth), left + plot_width);
}

void Chart::label_slope(const char *name, double bandwidth, int offset) {
    const double at = 2 * std::max(std::pow(10, x_.first), std::pow(10, y_.first) / bandwidth);
    add(R"svg(<text transform="translate({:.1f} {:.1f}) rotate({:.1f})" dy="{}">{} {:.1f} GB/s</text>)svg",
        x_(at), y_(at * bandwidth), std::atan2(y_.decade, x_.decade) * 180 / std::numbers::pi,
        offset, name, bandwidth * 1e-9);
}

void Chart::label_peak(const char *name, double peak, int offset) {
    add(R"(<text x="{}" y="{:.1f}">{} {:.1f} GFLOP/s</text>)", left + plot_width + 8,
        y_(peak) + offset, name, peak * 1e-9);
}

// Points may lie close together, so each has a number, and the names stand in a key.
void Chart::draw_benchmarks() {
    constexpr int key_pitch = 21;
    constexpr const char *point =
        R"(<circle cx="{0:.1f}" cy="{1:.1f}" r="8"/><text class="number" x="{0:.1f}" y="{1:.1f}" dy="4">{2}</text>)";
    double key_y = top + plot_height - key_pitch * double(profile_.benchmarks.size());
    int number = 0;
    for (const BenchmarkRate &benchmark : profile_.benchmarks) {
        const double roof = std::min(*profile_.floats, benchmark.intensity * *profile_.bandwidth);
        key_y += key_pitch;
        add(point, x_(benchmark.intensity), y_(benchmark.rate), ++number);
        add(point, left + plot_width + 20.0, key_y - 8, number);
        add(R"(<text x="{}" y="{:.1f}">{}, {:.0f}% of the roof</text>)", left + plot_width + 34,
            key_y - 4, benchmark.name, 100 * benchmark.rate / roof);
    }
}

std::string Chart::draw() {
    const CtrlDeviceInfo &device = profile_.device;
    add(R"(<text class="title" x="{}" y="24">{}{}</text>)", left,
        boost::property_tree::xml_parser::encode_char_entities(
            trace::printable(fmt::format("{}: {}", device.name, device.model))),
        device.emulator ? " (emulator)" : "");
    draw_grid();
    if (profile_.link) {
        draw_roof(profile_.link->upload, *profile_.floats, "link");
        label_slope("link", profile_.link->upload, 14);
    }
    if (profile_.doubles) {
        draw_roof(*profile_.bandwidth, *profile_.doubles, "double");
        label_peak("double", *profile_.doubles, *profile_.doubles > *profile_.floats ? -6 : 12);
    }
    draw_roof(*profile_.bandwidth, *profile_.floats, "roof");
    label_slope("memory", *profile_.bandwidth, -6);
    label_peak("float", *profile_.floats, profile_.doubles > profile_.floats ? 12 : -2);
    draw_benchmarks();
    return body_;
}

} // namespace

std::string draw_rooflines(const std::vector<Profile> &profiles) {
    std::string charts;
    int height = 0;
    for (const Profile &profile : profiles) {
        if (!profile.has_roof())
            continue;
        charts += fmt::format("<g transform=\"translate(0 {})\">\n{}</g>\n", height,
                              Chart(profile).draw());
        height += chart_height;
    }
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" font-family="sans-serif" font-size="12" fill="#222">
<style>
path {{ fill: none; stroke: #1f5fa8; stroke-width: 2.5 }}
.grid {{ stroke: #ddd; stroke-width: 1 }}
.double {{ stroke-width: 1.5; stroke-dasharray: 6 4 }}
.link {{ stroke: #888; stroke-width: 1.5 }}
circle {{ fill: #c8500a; stroke: #fff }}
.number {{ fill: #fff; font-size: 11px; font-weight: bold; text-anchor: middle }}
.title {{ font-size: 14px; font-weight: bold }}
</style>
<rect width="{0}" height="{1}" fill="#fff"/>
{2}</svg>
)",
        width, height, charts);
}

} // namespace ctrl::cli
