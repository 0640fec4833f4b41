// Himeno's grids, their inputs, and the serial reference.
#pragma once

#include <apps/common/work.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace bench {

struct HimenoProblem {
    int64_t planes, rows, cols;
    // Seeded coefficients and pressures. With the standard ones a third of the terms vanish.
    bool random = false;

    int64_t points() const { return planes * rows * cols; }
    // The rows that a plane of coefficients takes up. With an odd number, the twelve that a point
    // reads do not all fall in one set of a cache.
    int64_t padded_rows() const { return rows | 1; }
    // From one of those planes to the next.
    int64_t pitch() const { return padded_rows() * cols; }
    // Of one step: 34 operations, 13 reads and a write at each point off the faces.
    Work work() const { return Work{34, 56} * (double(planes - 2) * (rows - 2) * (cols - 2)); }

    // Writes the planes from `first` up to `end` at the start of two arrays:
    // pressure[i][rows][cols] and coefficients[i][12][padded_rows()][cols].
    void fill(int64_t first, int64_t end, float *pressure, float *coefficients) const;
};

// From S, M, L or PLANESxROWSxCOLS. Throws for anything else.
HimenoProblem himeno_problem(const std::string &size, bool random);

class HimenoReference {
  public:
    // From the input of the whole problem.
    HimenoReference(const HimenoProblem &problem, const float *pressure, const float *coefficients,
                    int64_t steps, const std::function<void()> &on_step = {});

    // Throws unless both are right. Returns the largest error of a pressure.
    double check(const float *pressure, double gosa) const;

  private:
    int64_t steps_;
    std::vector<double> pressure_;
    double gosa_ = 0;
};

} // namespace bench
