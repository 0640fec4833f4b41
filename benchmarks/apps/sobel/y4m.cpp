#include "y4m.hpp"

#include <apps/common/quote.hpp>

#include <fmt/core.h>
#include <strings.h>

#include <charconv>
#include <sstream>
#include <stdexcept>

namespace bench {
namespace {

struct Sampling {
    const char *name;
    int planes;
    int rows, cols; // of luma, for each chroma sample
};

constexpr Sampling samplings[] = {
    {"420", 3, 2, 2},      {"420jpeg", 3, 2, 2},  {"420mpeg2", 3, 2, 2},
    {"420paldv", 3, 2, 2}, {"411", 3, 1, 4},      {"422", 3, 1, 2},
    {"444", 3, 1, 1},      {"444alpha", 4, 1, 1}, {"mono", 1, 1, 1}};

const Sampling &find_sampling(const std::string &name) {
    for (const Sampling &sampling : samplings)
        if (strcasecmp(name.c_str(), sampling.name) == 0)
            return sampling;
    throw std::invalid_argument(
        fmt::format("the colour space {} is not 8-bit 420, 411, 422, 444 or mono; convert the clip "
                    "with ffmpeg's -pix_fmt yuv420p",
                    quote(name)));
}

int64_t parse_side(const char *what, const std::string &field) {
    if (field.empty())
        throw std::invalid_argument(fmt::format("it gives no {}", what));
    int64_t side = 0;
    const char *last = field.data() + field.size();
    if (std::from_chars(field.data() + 1, last, side).ptr != last || side < 1 ||
        side > longest_frame_side)
        throw std::invalid_argument(fmt::format("the {} {} is not a whole number from 1 to {}",
                                                what, quote(field), longest_frame_side));
    return side;
}

} // namespace

VideoFormat parse_y4m_header(const std::string &header) {
    // Older tools name the colour space only in this extension.
    constexpr std::string_view extension = "XYSCSS=";
    std::string width, height, colour, default_colour = "420";
    std::istringstream fields(header);
    for (std::string field; fields >> field;) {
        if (field[0] == 'W')
            width = field;
        else if (field[0] == 'H')
            height = field;
        else if (field[0] == 'C')
            colour = field;
        else if (field.starts_with(extension))
            default_colour = field.substr(extension.size());
    }
    const int64_t cols = parse_side("width", width), rows = parse_side("height", height);
    const Sampling &sampling = find_sampling(colour.empty() ? default_colour : colour.substr(1));
    FrameLayout layout(sampling.planes, {(rows + sampling.rows - 1) / sampling.rows,
                                         (cols + sampling.cols - 1) / sampling.cols});
    layout.front() = {rows, cols};
    return {layout, header};
}

VideoFormat y4m_420_format(int64_t width, int64_t height) {
    return parse_y4m_header(
        fmt::format("{} W{} H{} F25:1 Ip A1:1 C420jpeg", y4m_signature, width, height));
}

} // namespace bench
