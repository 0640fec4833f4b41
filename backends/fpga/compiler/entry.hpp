// The calling convention on the device's side: a kernel's signature, and the declarations that turn
// its arguments into what a body expects.
#pragma once

#include "common/tokens.hpp"
#include "fpga/compiler/design.hpp"
#include "support/parameters.hpp"

namespace ctrl::fpga {

// The name of a parameter's value or pointer in the signature.
std::string argument_name(const ParameterRecord &parameter);

// What every source begins with.
std::string source_head(const Tuning &tuning, bool has_channels);

class Entry {
  public:
    // A parameter as the body knows it. A tile's type is its HitTile_T.
    struct Local {
        std::string type, name;
    };

    // `record` has its name, pipeline, rank, options and parameters. This applies the tuning, fills
    // in the rest, and throws if the result is illegal.
    Entry(KernelRecord record, std::vector<Local> locals, const Tuning &tuning,
          const common::Tokens &body, const common::Tokens &helpers, bool takes_addresses);

    [[nodiscard]] const KernelRecord &record() const { return record_; }

    // Up to the kernel's opening brace.
    [[nodiscard]] std::string signature() const;

    // threadCount, and for an NDRange the thread's indices and `ctrl_inside`.
    [[nodiscard]] std::string indices() const;

    // The parameters. A GENERIC reduction accumulates in the variable `ctrl_partial_INDEX`.
    [[nodiscard]] std::string locals() const;

    // The first element of a tile, as an lvalue.
    [[nodiscard]] std::string first_element(std::size_t index) const;

  private:
    void tune(const Tuning &tuning);
    [[nodiscard]] bool takes_blocks(const common::Tokens &body,
                                    const common::Tokens &helpers) const;
    void choose_fields(const common::Tokens &body, const common::Tokens &helpers);
    [[nodiscard]] std::string attributes() const;
    [[nodiscard]] std::string value_type(std::size_t index) const;
    [[nodiscard]] std::string size_check() const;
    [[nodiscard]] std::string tile(std::size_t index) const;

    KernelRecord record_;
    std::vector<Local> locals_;
    Vendor vendor_;
    // Threads outside the space run the body too, since SIMD lanes and barriers allow no branch.
    bool guarded_ = false;
};

// The value that a reduction starts from.
std::string identity_of(const ParameterRecord &reduction);

inline bool reduces(const ParameterRecord &parameter) {
    return parameter.role && is_reduction(*parameter.role);
}

} // namespace ctrl::fpga
