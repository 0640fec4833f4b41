#include "common/variant.hpp"

#include "common/device_source.hpp"
#include "common/work_group.hpp"
#include "support/parameters.hpp"

#include <limits>

namespace ctrl::common {

Variant variant_for(std::span<const CtrlParameter> parameters, const backend::Launch &launch,
                    int rank) {
    const CtrlIndex &count = launch.threads.count;
    std::int64_t largest = std::max({count.x, count.y, count.z});
    bool dense = true;
    for (const CtrlParameter &parameter : parameters) {
        if (parameter.role == CTRL_ROLE_INVAL || is_reduction(parameter.role))
            continue;
        const CtrlView view = launch.tile(parameter).view;
        dense &= view.stride[CTRL_MAX_RANK - 1] == 1;
        largest =
            std::max({largest, view.last, view.card[0], view.card[1], view.card[2], view.card[3]});
    }
    // The last block reaches past the space, by less than any device's largest group.
    constexpr std::int64_t overshoot = 1 << 20;
    const bool narrow = largest < std::numeric_limits<std::int32_t>::max() - overshoot;
    return {rank, dense, narrow, launch.distinct};
}

std::optional<Held> held_in(const backend::Buffer &buffer, const CtrlTile &tile,
                            std::size_t element) {
    const std::int64_t offset = offset_in(buffer, tile);
    const Held held{offset < 0 ? divide_up(-offset, static_cast<std::int64_t>(element)) : 0,
                    tile.view.last};
    if (elements_of(tile.view) == 0 || held.last < held.first)
        return {};
    return held;
}

std::size_t sink_size(std::span<const CtrlParameter> parameters, const backend::Launch &launch,
                      bool takes_addresses) {
    std::size_t size = 1;
    for (const CtrlParameter &parameter : parameters) {
        if (parameter.role == CTRL_ROLE_INVAL)
            continue;
        const bool whole = takes_addresses && parameter.role != CTRL_ROLE_IN;
        const std::size_t elements = whole ? launch.tile(parameter).view.last + 1 : 1;
        size = std::max(size, elements * parameter.type.size);
    }
    return size;
}

} // namespace ctrl::common
