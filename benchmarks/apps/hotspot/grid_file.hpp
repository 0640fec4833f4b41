// Grids of numbers as text, and as pictures.
#pragma once

#include <apps/common/output_file.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace bench {

// A line holds one number, a whole row, or an index and a number as write_grid() gives them.
std::vector<float> read_grid(const std::string &path, int64_t rows, int64_t cols);

// Lines of `index<TAB>value`.
void write_grid(OutputFile &file, std::span<const float> grid);

// A PNG heat map with a pixel for each cell, from black at the lowest value to white at the
// highest.
void write_heat_map(OutputFile &file, std::span<const float> grid, int64_t cols);

} // namespace bench
