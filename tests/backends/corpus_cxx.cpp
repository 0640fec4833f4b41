#define NAMED(name) cxx_##name
#include "corpus_shared.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

CTRL_DECLARE(enum class Side{left, right};);
CTRL_DECLARE(template <class T> T twice(T x) { return x + x; });
CTRL_FUNCTION(Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; });

CTRL_KERNEL_PROTO(cxx_dialect, 1, GENERIC, 3, INVAL, Side, side, INVAL, std::size_t, n, IO,
                  HitTile_Point, points);
CTRL_KERNEL(cxx_dialect, GENERIC, Side side, std::size_t n, KHitTile_Point points, ({
                static_assert(sizeof(sqrt(1.0F)) == sizeof(float));
                static_assert(sizeof(pow(1.0F, 2)) == sizeof(double));
                static_assert(sizeof(abs(threadId.x)) == sizeof(std::int64_t));
                auto &point = hit(points, threadId.x);
                const auto limit = [&](float x) { return std::min(std::abs(x), float(n)); };
                if (side == Side::left && !std::isnan(point.x))
                    point = point + Point{limit(std::sqrt(point.x)), twice(std::max(point.y, 0.F))};
            }));

extern "C" void cxx_launch_all(PCtrl corpus) {
    launch_shared(corpus);
    Ctrl_Launch(corpus, cxx_dialect, Ctrl_Threads(1), Side::left, 1, HitTile_Point{});
}
