// Himeno with seeded coefficients, as the rows that time it need it.
#pragma once

#include "row.hpp"

#include <apps/himeno/himeno.hpp>

namespace bench {

class HimenoCase {
  public:
    HimenoCase(PCtrl ctrl, const std::string &size, int64_t steps);

    Work work() const { return himeno_.problem.work() * steps_; }

    // For a baseline: planes, rows, columns and steps; the pressures, then the coefficients,
    // unpadded.
    std::vector<int64_t> sizes() const;
    std::string input() const;

    // A result is the pressures, then gosa.
    Case against(std::vector<Peer> peers);

  private:
    double run();

    int64_t steps_;
    Himeno himeno_;
    size_t points_ = himeno_.problem.points();
    std::vector<float> start_;
    HimenoReference reference_;
};

} // namespace bench
