#include "opencl/host_memory.hpp"

#include "common/device_source.hpp"
#include "common/variant.hpp"
#include "support/raise.hpp"
#include "support/setting.hpp"

#include <fmt/core.h>

#include <cstdlib>

namespace ctrl::opencl {
namespace {

struct Axis {
    std::size_t count, pitch;
};

// The bytes of a run, then the axes along which it repeats, the innermost first.
std::vector<Axis> axes_of(const CtrlView &view, std::size_t element) {
    std::vector<Axis> axes{{element, 1}};
    for (int d = view.rank - 1; d >= 0; d--) {
        const Axis next{static_cast<std::size_t>(view.card[d]), view.stride[d] * element};
        if (next.pitch == axes.back().count * axes.back().pitch)
            axes.back().count *= next.count;
        else if (next.count > 1)
            axes.push_back(next);
    }
    return axes;
}

void add_rects(std::span<const Axis> axes, std::size_t offset, std::vector<backend::Rect> &rects) {
    if (axes.size() > 2) {
        for (std::size_t i = 0; i < axes.back().count; i++)
            add_rects(axes.first(axes.size() - 1), offset + i * axes.back().pitch, rects);
        return;
    }
    const Axis rows = axes.size() == 2 ? axes[1] : Axis{1, axes[0].count};
    rects.push_back({axes[0].count, rows.count, {offset, rows.pitch}, {offset, rows.pitch}});
}

} // namespace

std::optional<Memory> memory_setting() {
    const std::string setting = setting_of("CTRL_OPENCL_MEMORY");
    if (setting.empty())
        return {};
    if (setting != "copy" && setting != "mirror")
        raise(CTRL_ERROR_INVALID,
              "CTRL_OPENCL_MEMORY is '{}': set it to copy or mirror, or unset it", setting);
    return setting == "copy" ? Memory::own : Memory::host_mirrored;
}

bool works_in_place(const Context &context) {
    alignas(8) std::array<cl_uchar, 4> bytes{};
    const cl::Buffer odd =
        context.make_buffer(3, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, &bytes[1]);
    const cl::CommandQueue queue = context.make_queue();
    for (cl_uchar value = 1; value <= 2; value++) {
        bytes[1] = value;
        check(queue.enqueueCopyBuffer(odd, odd, 0, 2, 1), "copy on the device");
        check(queue.finish(), "copy on the device");
        if (bytes[3] != value)
            return false;
    }
    return true;
}

std::vector<backend::Rect> Footprint::of(const backend::Launch &launch, int parameter,
                                         bool written) const {
    const CtrlParameter &described = prototype_.parameters[parameter];
    if (described.role == CTRL_ROLE_INVAL ||
        (written ? described.role == CTRL_ROLE_IN : is_reduction(described.role)))
        return {};
    CtrlTile tile = launch.tile(described);
    std::size_t offset = common::offset_in(*launch.buffers[parameter], tile);
    if (const std::optional<backend::Block> &block = launch.block) {
        const HitShape part = host_.reach(&prototype_, parameter, &tile.view, &launch.threads,
                                          block->begin, block->end, written);
        for (int d = 0; d < part.rank; d++) {
            offset += part.range[d].first * tile.view.stride[d] * described.type.size;
            tile.view.card[d] =
                std::max<std::int64_t>(part.range[d].last + 1 - part.range[d].first, 0);
        }
    }
    std::vector<backend::Rect> rects;
    if (elements_of(tile.view) > 0)
        add_rects(axes_of(tile.view, described.type.size), offset, rects);
    return rects;
}

void reconcile(QueueLane &lane, const Footprint &footprint, const backend::Launch &launch,
               Towards towards) {
    for (int i = 0; i < std::ssize(launch.buffers); i++)
        for (const backend::Rect &rect : footprint.of(launch, i, towards == Towards::host)) {
            backend::Buffer &buffer = *launch.buffers[i];
            if (towards == Towards::host)
                lane.download(buffer.address(), buffer, rect);
            else
                lane.upload(buffer, buffer.address(), rect);
        }
}

} // namespace ctrl::opencl
