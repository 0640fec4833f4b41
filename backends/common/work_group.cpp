#include "common/work_group.hpp"

#include "support/raise.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ctrl::common {

std::optional<Extents> fixed_work_group(const CtrlPrototype &prototype, int max_threads) {
    if (!prototype.work_group)
        return {};
    const int *size = prototype.work_group->size;
    const Extents group{size[0], size[1], size[2]};
    const auto fits = [&](std::int64_t threads) { return threads >= 1 && threads <= max_threads; };
    if (!std::all_of(group.begin(), group.end(), fits) || !fits(volume(group)))
        raise(CTRL_ERROR_INVALID,
              "CTRL_KERNEL_CHAR gives kernel {} a work-group of {} x {} x {}, and this "
              "device runs work-groups of 1 to {} threads: change the sizes",
              prototype.name, size[0], size[1], size[2], max_threads);
    return group;
}

int rank_of(const Extents &group) {
    return group[2] > 1 ? 3 : group[1] > 1 ? 2 : 1;
}

Extents choose_work_group(const Ctrl_Thread &space, int threads, int max_depth) {
    constexpr std::int64_t row = 64;
    const Extents extents = extents_of(space);
    const int last = space.rank - 1;
    Extents group{1, 1, 1};
    std::int64_t left = threads;
    const auto grow = [&](int dimension, std::int64_t limit) {
        for (; left > 1 && group[dimension] < std::min(limit, extents[dimension]); left /= 2)
            group[dimension] *= 2;
    };

    grow(last, row);
    for (int dimension = last - 1; dimension >= 0; dimension--)
        grow(dimension, dimension == last - 2 ? max_depth : threads);
    group[last] *= left;
    return group;
}

} // namespace ctrl::common
