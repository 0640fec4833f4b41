#include "grid_file.hpp"

#include <apps/common/value_file.hpp>

#include <fmt/core.h>
#include <png.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace bench {

void write_grid(OutputFile &file, std::span<const float> grid) {
    write_values(file, grid, "{}\t{:g}\n");
}

void write_heat_map(OutputFile &file, std::span<const float> grid, int64_t cols) {
    // Red, green and blue rise in turn.
    uint8_t palette[256][3];
    for (int level = 0; level < 256; level++)
        for (int channel = 0; channel < 3; channel++)
            palette[level][channel] = std::clamp(3 * level - 255 * channel, 0, 255);

    const auto [low, high] = std::ranges::minmax(grid);
    const double scale = high > low ? 255 / (double(high) - low) : 0;
    std::vector<uint8_t> levels(grid.size());
    for (size_t cell = 0; cell < grid.size(); cell++)
        levels[cell] = std::lround((double(grid[cell]) - low) * scale);

    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    image.width = cols;
    image.height = grid.size() / cols;
    image.format = PNG_FORMAT_RGB_COLORMAP;
    image.colormap_entries = 256;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::string png(size, 0);
    if (!png_image_write_to_memory(&image, png.data(), &size, 0, levels.data(), 0, palette))
        throw std::runtime_error(fmt::format("cannot make the image: {}", image.message));
    file.write({png.data(), size});
}

} // namespace bench
