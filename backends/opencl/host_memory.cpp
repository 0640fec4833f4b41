#include "opencl/host_memory.hpp"

#include "common/device_source.hpp"
#include "common/variant.hpp"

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

template <class Visit>
void for_each_rect(std::span<const Axis> axes, std::size_t offset, const Visit &visit) {
    if (axes.size() > 2) {
        for (std::size_t i = 0; i < axes.back().count; i++)
            for_each_rect(axes.first(axes.size() - 1), offset + i * axes.back().pitch, visit);
        return;
    }
    const Axis rows = axes.size() == 2 ? axes[1] : Axis{1, axes[0].count};
    visit(backend::Rect{axes[0].count, rows.count, {offset, rows.pitch}, {offset, rows.pitch}});
}

} // namespace

// Only a CPU is trusted to treat every buffer as it treats this one.
bool works_in_place(const Context &context) {
    if (!(query<CL_DEVICE_TYPE>(context.device()) & CL_DEVICE_TYPE_CPU))
        return false;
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

void reconcile(QueueLane &lane, std::span<const CtrlParameter> parameters,
               const backend::Launch &launch, Towards towards) {
    for (std::size_t i = 0; i < parameters.size(); i++) {
        // An OUT tile goes in too: the elements that are left unwritten keep their values.
        const CtrlRole role = parameters[i].role;
        if (role == CTRL_ROLE_INVAL ||
            (towards == Towards::host ? role == CTRL_ROLE_IN : common::is_reduction(role)))
            continue;
        const CtrlTile tile = launch.tile(parameters[i]);
        if (common::is_empty(tile.view))
            continue;
        Buffer &buffer = Buffer::of(*launch.buffers[i]);
        for_each_rect(axes_of(tile.view, parameters[i].type.size), common::offset_in(buffer, tile),
                      [&](const backend::Rect &rect) {
                          if (towards == Towards::host)
                              lane.download(buffer.address(), buffer, rect);
                          else
                              lane.upload(buffer, buffer.address(), rect);
                      });
    }
}

} // namespace ctrl::opencl
