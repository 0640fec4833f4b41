// The CUDA source of a kernel, in each of the variants that its launches may need.
#pragma once

#include "common/device_source.hpp"
#include "common/geometry.hpp"
#include "common/variant.hpp"

#include <ctrl/backend.hpp>

namespace ctrl::cuda {

using common::Axes;
using common::Extents;
using common::Geometry;
using common::Variant;

inline constexpr int max_group_threads = 1024;
inline constexpr int finish_threads = 1024; // in the block that completes the reductions

// The kernels of one compilation. device/entry.cuh says when each exists.
enum class Entry { main, ragged, results };

class KernelSource {
  public:
    KernelSource(const CtrlPrototype &prototype, const CtrlImplementation &implementation);

    [[nodiscard]] std::string text(const Variant &variant) const;
    [[nodiscard]] std::string entry_name(Entry entry) const;

    // The variant that the first launch most probably needs.
    [[nodiscard]] Variant likely_variant() const;
    [[nodiscard]] Variant variant_for(const backend::Launch &launch, int rank) const {
        return common::variant_for(parameters_, launch, rank);
    }
    [[nodiscard]] Geometry geometry_for(const backend::Launch &launch) const {
        return {common::threads_run(launch), group_for(sight_.space_to_suit(launch)), spans(),
                launch.bounds().begin};
    }
    [[nodiscard]] std::optional<CtrlIndex> block_step(const Ctrl_Thread &space) const {
        return sight_.block_step(space, group_for(space));
    }

    [[nodiscard]] std::span<const CtrlParameter> parameters() const { return parameters_; }
    [[nodiscard]] int reductions() const { return reductions_; }
    // Whether the threads outside the space run the body.
    [[nodiscard]] bool cooperative() const { return cooperative_; }
    [[nodiscard]] bool takes_addresses() const { return source_.takes_addresses; }
    [[nodiscard]] bool prints() const { return prints_; }

  private:
    // Fewer, longer blocks make a reduction cheaper, where the body cannot tell.
    [[nodiscard]] bool spans() const { return kind_ == CTRL_KIND_GENERIC && reductions_ > 0; }
    [[nodiscard]] Extents group_for(const Ctrl_Thread &space) const {
        return fixed_group_ ? *fixed_group_ : common::gpu_group(space);
    }

    std::string name_;
    CtrlKind kind_;
    bool follows_c_;
    std::span<const CtrlParameter> parameters_;
    std::optional<Extents> fixed_group_;
    common::DeviceSource source_;
    int reductions_;
    bool cooperative_, prints_;
    common::Sight sight_;
};

// The source of the built-in kernel ctrl_copy_rows.
std::string copy_rows_source();

} // namespace ctrl::cuda
