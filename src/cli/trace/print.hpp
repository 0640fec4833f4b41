// Writes a report to the standard output.
#pragma once

#include "report.hpp"

namespace ctrl::cli {

void print_text(const Report &report);
void print_json(const Report &report);

// In characters rather than bytes.
std::size_t width_of(std::string_view text);

} // namespace ctrl::cli
