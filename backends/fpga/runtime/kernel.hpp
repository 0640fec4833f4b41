// What the core launches: one kernel, or several together, with the variants of each.
#pragma once

#include "fpga/runtime/catalog.hpp"
#include "fpga/runtime/pins.hpp"

#include <list>

namespace ctrl::fpga {

// A launch whose variants have been chosen. They are all of one program.
struct Run {
    Program *program = nullptr;
    bool endless = false; // otherwise its endless kernels end when the finite ones have
    boost::container::small_vector<Invocation, 1> invocations;
};

class Kernel final : public backend::Kernel {
  public:
    // Finds, checks and loads all that it can, so that a launch has only to choose.
    Kernel(Catalog &catalog, const Pins &pins, const CtrlPrototype &prototype);
    Kernel(Catalog &catalog, const Pins &pins, std::span<const backend::Member> members);

    [[nodiscard]] std::optional<CtrlIndex> block_step(const Ctrl_Thread &space) const override;

    // The widest variants that suit the launch; among equals, those of the loaded program. Only the
    // device's thread calls it.
    Run plan(const backend::Host &host, const backend::Launch &launch, const Program *loaded);

  private:
    struct Part {
        backend::Member member;
        const CtrlImplementation *implementation;
        std::list<Variant> variants; // the best first
        bool may_widen = false;      // it was built on demand, and not yet with 64-bit indices
    };

    void add(const backend::Member &member);
    void finish();
    [[nodiscard]] bool holds_all(const Program &program) const;
    void check_partners(const Variant &variant) const;
    [[nodiscard]] backend::Launch launch_of(const Part &part, const backend::Launch &launch) const;
    [[nodiscard]] std::string objection(const Part &part, const Variant &variant,
                                        const backend::Launch &launch) const;
    [[nodiscard]] static const Variant &variant_in(const Part &part, const Program &program);
    const Variant *choose(const backend::Launch &launch, const Program *loaded,
                          std::string &objections) const;

    Catalog &catalog_;
    const Pins &pins_;
    const bool joint_;
    std::vector<Part> parts_;
    // The first part's variants before any launch, for other threads to read. One that is widened
    // later takes the same blocks.
    std::vector<const Variant *> first_variants_;
};

} // namespace ctrl::fpga
