// How much code a C, C++ or OpenCL text is.
#pragma once

#include <string_view>

namespace bench {

// Comments, blank lines, #include lines and include guards are left out. Macros
// count as they are written.
struct CodeMetrics {
    int lines = 0, tokens = 0;
    int complexity = 1; // McCabe's: 1, and 1 for each if, for, while, case, catch, ?, && and ||
    double effort = 0;  // Halstead's, with keywords and punctuation as the operators
};

CodeMetrics measure_code(std::string_view text);

} // namespace bench
