#include "svg.hpp"

#include "palette.hpp"
#include "print.hpp"
#include "units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace ctrl::cli {
namespace {

// In pixels.
constexpr int left = 130, plot_width = 900, width = left + plot_width + 60;
constexpr int top = 34, row_pitch = 26, bar_height = 20, heading_pitch = 24;
constexpr double letter_width = 6.8;
constexpr double narrowest_bar = 3; // narrower ones are merged, pixel by pixel
constexpr double narrowest_label = 28;

constexpr std::size_t rows_in_group = 18, max_arrows = 120;
constexpr int shades = 4;

// XML text of at most so many characters. The timeline's texts are printable already.
std::string xml(std::string_view text, std::size_t limit = 200) {
    const bool shorten = width_of(text) > limit;
    std::string result;
    std::size_t letters = 0;
    for (const char c : text) {
        if (shorten && (letters += width_of({&c, 1})) >= limit)
            return result + "…";
        result += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c);
    }
    return result;
}

struct Bar : Interval {
    Index paint;
    Index slice; // or none
};

struct Row {
    std::string group, name;
    std::vector<Bar> bars{};
    std::size_t lanes = 1;
    int y = 0;
};

// Path data, by paint and shade.
using Shapes = std::map<std::pair<Index, int>, std::string>;

class Drawing {
  public:
    Drawing(const Timeline &timeline, const std::vector<PathStep> &path);
    std::string draw();

  private:
    template <class... Args>
    void add(fmt::format_string<Args...> format, Args &&...args) {
        body_ += fmt::format(format, std::forward<Args>(args)...) + '\n';
    }
    [[nodiscard]] double x_of(Nanoseconds time) const {
        return left + static_cast<double>(time - timeline_.window.begin) * scale_;
    }

    int place_rows();
    void draw_axis(int bottom);
    void draw_row(const Row &row);
    void draw_labelled(const Bar &bar, int y);
    void merge_narrow(const Row &row, Shapes &shapes) const;
    void draw_arrows();
    int draw_legend(int y);

    const Timeline &timeline_;
    const Palette palette_;
    const double scale_; // pixels for a nanosecond
    std::vector<Row> rows_;
    std::vector<Index> row_of_; // by lane
    std::vector<bool> used_;    // by paint
    std::string body_;
};

// Unused lanes are left out, and a group's last row takes all that it has too many.
Drawing::Drawing(const Timeline &timeline, const std::vector<PathStep> &path)
    : timeline_(timeline), palette_(timeline),
      scale_(plot_width / std::max(static_cast<double>(timeline.window.length()), 1.0)),
      row_of_(timeline.lanes.size(), none), used_(palette_.paints().size()) {
    rows_.push_back({"", "critical path"});
    for (const PathStep &step : path)
        rows_[0].bars.push_back(
            {step, palette_.of(step), step.kind == PathStep::Kind::work ? step.slice : none});

    for (const Slice &slice : timeline.slices)
        row_of_[slice.lane] = 0;
    std::size_t in_group = 0;
    for (Index i = 0; i < timeline.lanes.size(); i++) {
        if (row_of_[i] == none)
            continue;
        const Lane &lane = timeline.lanes[i];
        in_group = lane.group == rows_.back().group ? in_group + 1 : 1;
        if (in_group <= rows_in_group)
            rows_.push_back({lane.group, lane.name});
        else
            rows_.back().name = fmt::format("{} more", ++rows_.back().lanes);
        row_of_[i] = rows_.size() - 1;
    }
    for (Index i = 0; i < timeline.slices.size(); i++) {
        const Slice &slice = timeline.slices[i];
        rows_[row_of_[slice.lane]].bars.push_back({slice, palette_.of(slice), i});
    }
}

std::string Drawing::draw() {
    const int bottom = place_rows();
    draw_axis(bottom);
    for (const Row &row : rows_)
        draw_row(row);
    draw_arrows();
    const int height = draw_legend(bottom + 16);
    return fmt::format(
        R"svg(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )svg"
        R"svg(font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#39424e">)svg"
        "\n<rect width=\"{0}\" height=\"{1}\" fill=\"#fff\"/>\n{2}</svg>\n",
        width, height, body_);
}

// Draws what lies behind and beside the bars, and returns where the rows end.
int Drawing::place_rows() {
    int y = top;
    std::string_view group;
    for (Row &row : rows_) {
        if (std::exchange(group, row.group) != row.group) {
            y += heading_pitch;
            add(R"(<text x="12" y="{}" font-weight="bold">{}</text>)", y - 5, xml(row.group, 40));
        }
        row.y = std::exchange(y, y + row_pitch);
        add(R"(<rect x="{}" y="{}" width="{}" height="{}" fill="#f4f6f8"/>)", left, row.y,
            plot_width, bar_height);
        add(R"(<text x="{}" y="{}"{}>{}</text>)", row.group.empty() ? 12 : 24, row.y + 14,
            row.group.empty() ? R"( font-weight="bold")" : "", xml(row.name, 15));
    }
    return y;
}

// Ticks stand 1, 2 or 5 times a power of ten apart.
void Drawing::draw_axis(int bottom) {
    const Interval window = timeline_.window;
    Nanoseconds step = 1;
    for (int i = 0; window.length() / step > 8; i++)
        step = i % 3 == 1 ? step / 2 * 5 : step * 2;
    for (Nanoseconds time = (window.begin + step - 1) / step * step; time <= window.end;
         time += step) {
        const auto magnitude = [](Nanoseconds t) {
            return t ? static_cast<int>(std::log10(t)) : 0;
        };
        add(R"(<path d="M{:.1f} {}V{}" stroke="#dde2e8"/>)", x_of(time), top - 7, bottom - 3);
        add(R"(<text x="{:.1f}" y="{}" text-anchor="middle" fill="#6b7683">{}</text>)", x_of(time),
            top - 12, time_text(time, magnitude(time) - magnitude(step) + 1));
    }
    add(R"(<text x="{}" y="{}" text-anchor="end" fill="#6b7683">busy</text>)", width - 12,
        top + row_pitch + heading_pitch - 5);
}

void Drawing::draw_row(const Row &row) {
    Shapes shapes;
    merge_narrow(row, shapes);
    double busy = 0;
    for (const Bar &bar : row.bars) {
        const double length = x_of(bar.end) - x_of(bar.begin);
        used_[bar.paint] = true;
        busy += length;
        if (row.lanes > 1 || length < narrowest_bar)
            continue;
        if (length >= narrowest_label)
            draw_labelled(bar, row.y);
        else
            shapes[{bar.paint, shades}] +=
                fmt::format("M{:.1f} {}h{:.1f}v{}h-{:.1f}z", x_of(bar.begin), row.y, length - 0.6,
                            bar_height, length - 0.6);
    }
    for (const auto &[style, data] : shapes)
        add(R"(<path fill="{}" fill-opacity="{}" d="{}"/>)", palette_.paints()[style.first].fill,
            (style.second + 1.0) / (shades + 1), data);
    if (!row.group.empty() && row.group != "program")
        add(R"(<text x="{}" y="{}" text-anchor="end" fill="#6b7683">{:.0f}%</text>)", width - 12,
            row.y + 14, 100 * busy / plot_width / row.lanes);
}

void Drawing::draw_labelled(const Bar &bar, int y) {
    const Paint &paint = palette_.paints()[bar.paint];
    const double x = x_of(bar.begin), length = x_of(bar.end) - x;
    const Slice *slice = bar.slice == none ? nullptr : &timeline_.slices[bar.slice];
    const std::string source = slice ? timeline_.texts[slice->source] : "";
    const bool named = slice && slice->category != Category::compile;
    const std::string &name = named ? timeline_.texts[slice->name] : paint.label;
    add(R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="{}" rx="2" fill="{}"><title>{}, {} {}</title></rect>)",
        x, y, length - 0.6, bar_height, paint.fill, xml(name), time_text(bar.length()),
        xml(source.substr(source.rfind('/') + 1)));
    const auto room = static_cast<std::size_t>((length - 4) / letter_width);
    if (room >= std::min<std::size_t>(width_of(name), 12))
        add(R"(<text x="{:.1f}" y="{}" text-anchor="middle" font-size="11"{}>{}</text>)",
            x + length / 2, y + 14, paint.dark_text ? "" : R"( fill="#fff")", xml(name, room));
}

// A pixel takes the paint that covers the most of it, and is paler the less is covered.
void Drawing::merge_narrow(const Row &row, Shapes &shapes) const {
    std::vector cover(plot_width, std::vector<double>(used_.size()));
    for (const Bar &bar : row.bars) {
        const double from = x_of(bar.begin) - left, to = x_of(bar.end) - left;
        if (row.lanes == 1 && to - from >= narrowest_bar)
            continue;
        for (int x = static_cast<int>(from); x < std::min<double>(to, plot_width); x++)
            cover[x][bar.paint] += std::min(to, x + 1.0) - std::max<double>(from, x);
    }
    const auto style_at = [&](int x) {
        const double total = std::accumulate(cover[x].begin(), cover[x].end(), 0.0) / row.lanes;
        return std::pair<Index, int>(std::ranges::max_element(cover[x]) - cover[x].begin(),
                                     std::min<int>(std::ceil(total * shades), shades));
    };
    for (int x = 0, end = 0; x < plot_width; x = end) {
        const auto style = style_at(x);
        while (end < plot_width && style_at(end) == style)
            end++;
        if (style.second > 0)
            shapes[style] +=
                fmt::format("M{} {}h{}v{}h-{}z", left + x, row.y, end - x, bar_height, end - x);
    }
}

// Those between rows, unless they are so many that they would hide the bars.
void Drawing::draw_arrows() {
    std::string lines, heads;
    std::size_t count = 0;
    for (const Slice &to : timeline_.slices) {
        for (const std::uint64_t index : timeline_.predecessors(to)) {
            const Slice &from = timeline_.slices[index];
            const int y0 = rows_[row_of_[from.lane]].y, y1 = rows_[row_of_[to.lane]].y;
            if (!to.is_request() || y0 == y1)
                continue;
            if (++count > max_arrows)
                return;
            const int down = y1 > y0 ? 1 : -1;
            const int start = y0 + (down > 0 ? bar_height : 0),
                      tip = y1 + (down > 0 ? 0 : bar_height);
            const int bend = (start + tip) / 2;
            lines += fmt::format("M{0:.1f} {1}C{0:.1f} {2} {3:.1f} {2} {3:.1f} {4}",
                                 x_of(from.end) - 1, start, bend, x_of(to.begin) + 1, tip);
            heads +=
                fmt::format("M{:.1f} {}l-2.5 {}h5z", x_of(to.begin) + 1, tip + down, -5 * down);
        }
    }
    if (count > 0)
        add(R"(<g opacity="0.45"><path d="{}" fill="none" stroke="#39424e" stroke-width="0.8"/><path d="{}"/></g>)",
            lines, heads);
}

// Returns where the picture ends.
int Drawing::draw_legend(int y) {
    double x = left;
    for (Index i = 0; i < used_.size(); i++) {
        if (!used_[i])
            continue;
        constexpr std::size_t longest = 32;
        const Paint &paint = palette_.paints()[i];
        const double length = 32 + letter_width * std::min(width_of(paint.label), longest);
        if (x + length > width) {
            x = left;
            y += 20;
        }
        add(R"(<rect x="{:.0f}" y="{}" width="11" height="11" rx="2" fill="{}"/>)", x, y - 10,
            paint.fill);
        add(R"(<text x="{:.0f}" y="{}">{}</text>)", x + 16, y, xml(paint.label, longest));
        x += length;
    }
    return y + 14;
}

} // namespace

std::string draw_svg(const Timeline &timeline, const std::vector<PathStep> &path) {
    return Drawing(timeline, path).draw();
}

} // namespace ctrl::cli
