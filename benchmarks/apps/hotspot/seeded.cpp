#include "input.hpp"

#include <apps/common/random.hpp>

namespace bench {

HotspotInput seeded_hotspot(int64_t rows, int64_t cols) {
    // On average this power holds the chip near 330 K, so no term of the model is negligible.
    const double most_power = 1e8 * (0.016 / rows) * (0.016 / cols);
    HotspotInput input{rows, cols, std::vector<float>(rows * cols),
                       std::vector<float>(rows * cols)};
    Random random(1);
    for (float &temp : input.temp)
        temp = random.between(320, 340);
    for (float &power : input.power)
        power = random.between(0, most_power);
    return input;
}

} // namespace bench
