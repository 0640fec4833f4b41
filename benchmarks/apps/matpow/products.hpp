// MatPow with a chosen kind of product, and a look at each power.
#pragma once

#include "matpow.hpp"

#include <functional>
#include <vector>

namespace bench {

enum class Product { best, gpu, generic };

// As MatPow::run, and returns the norms. `on_power` may issue requests on each power.
std::vector<double> run_with(const MatPow &matpow, Product product,
                             const std::function<void(HitTile_float)> &on_power = {});

} // namespace bench
