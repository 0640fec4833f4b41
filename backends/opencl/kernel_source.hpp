// The OpenCL source of a kernel, in each of the variants that its launches may need.
#pragma once

#include "common/geometry.hpp"
#include "common/variant.hpp"
#include "opencl/translation.hpp"

namespace ctrl::opencl {

struct DeviceLimits {
    int group_threads = 256;
    std::size_t argument_bytes = 1024;
    bool has_doubles = true;
    bool prefers_loops = false; // its compiler vectorises a loop better than work-items
};

// Both kernels take the words of device/words.h, a buffer for each tile, and, if they use one, the
// scratch buffer. The second exists only where there are reductions.
class KernelSource {
  public:
    KernelSource(const CtrlPrototype &prototype, const CtrlImplementation &implementation,
                 const DeviceLimits &limits);

    // With `bounded`, threads outside the space run the body.
    [[nodiscard]] std::string text(const common::Variant &variant, bool bounded) const;
    [[nodiscard]] std::string main_name() const { return "ctrl_kernel_" + name_; }
    [[nodiscard]] std::string results_name() const { return "ctrl_results_" + name_; }

    // The variant that the first launch most probably needs.
    [[nodiscard]] common::Variant likely_variant() const;

    [[nodiscard]] std::span<const CtrlParameter> parameters() const { return parameters_; }
    [[nodiscard]] const std::optional<common::Extents> &fixed_group() const { return fixed_group_; }
    [[nodiscard]] int reductions() const { return reductions_; }
    [[nodiscard]] bool has_barriers() const { return has_barriers_; }
    [[nodiscard]] bool takes_addresses() const { return translation_.takes_addresses; }
    [[nodiscard]] const common::Sight &sight() const { return sight_; }
    // Fewer, longer blocks make a reduction cheaper, where the body cannot tell.
    [[nodiscard]] bool spans() const { return kind_ == CTRL_KIND_GENERIC && reductions_ > 0; }
    // A work-item runs all the columns of its group.
    [[nodiscard]] bool loops() const { return loops_; }

    [[nodiscard]] std::size_t first_word(std::size_t parameter) const {
        return first_words_[parameter];
    }
    [[nodiscard]] std::size_t words() const { return first_words_.back(); }
    [[nodiscard]] bool words_in_buffer() const { return words_in_buffer_; }

  private:
    [[nodiscard]] std::string settings(const common::Variant &variant, bool bounded) const;
    [[nodiscard]] std::string head(const std::string &name, bool distinct, bool bounded) const;
    [[nodiscard]] std::string define_parameter(std::size_t index) const;
    [[nodiscard]] std::string for_reductions(std::string_view pattern) const;
    [[nodiscard]] std::string main_kernel(bool distinct, bool bounded) const;

    std::string name_;
    CtrlKind kind_;
    std::span<const CtrlParameter> parameters_;
    std::optional<common::Extents> fixed_group_;
    Translation translation_;
    std::vector<std::size_t> first_words_; // of each parameter, and past the last
    int reductions_ = 0;
    bool has_barriers_, words_in_buffer_, loops_;
    common::Sight sight_;
};

} // namespace ctrl::opencl
