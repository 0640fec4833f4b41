// MatPow: the device raises a matrix to ever higher powers while the host normalises each.
#pragma once

#include <apps/common/controllers.hpp>
#include <apps/common/tile_owner.hpp>

#include <functional>

namespace bench {

enum class Product { best, gpu, generic };

// Fill `a`, then run. Each run starts again from `a`.
struct MatPow {
    Controllers ctrl;
    int64_t size, steps;
    TileOwner own{};
    HitTile_float a = own(Ctrl_Alloc(ctrl.device, float, hitNewShapeSize(size, size)));
    HitTile_float powers[2] = {own(Ctrl_Alloc(ctrl.device, float, hitNewShapeSize(size, size))),
                               own(Ctrl_Alloc(ctrl.device, float, hitNewShapeSize(size, size)))};
    HitTile_float m = own(Ctrl_Alloc(ctrl.host, float, hitNewShapeSize(size, size)));
    HitTile_float low = own(Ctrl_Alloc(ctrl.host, float, hitNewShapeSize(1)));
    HitTile_float high = own(Ctrl_Alloc(ctrl.host, float, hitNewShapeSize(1)));
    HitTile_double sum = own(Ctrl_Alloc(ctrl.host, double, hitNewShapeSize(1)));
    HitTile_double squares = own(Ctrl_Alloc(ctrl.host, double, hitNewShapeSize(1)));
    HitTile_double norms = own(Ctrl_Alloc(ctrl.host, double, hitNewShapeSize(steps)));

    // Returns the norms, and leaves the last normalised power in `m`. `on_power` may issue
    // requests on each power.
    std::vector<double> run(Product product = Product::best,
                            const std::function<void(HitTile_float)> &on_power = {});
};

} // namespace bench
