// Seeded numbers that are the same with every compiler, which <random>'s distributions are not.
#pragma once

#include <random>

namespace bench {

class Random {
  public:
    explicit Random(uint32_t seed) : engine_(seed) {}

    double between(double low, double high) { return low + (high - low) * 0x1p-32 * engine_(); }
    uint32_t bits() { return engine_(); }

  private:
    std::mt19937 engine_;
};

} // namespace bench
