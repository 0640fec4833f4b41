#include "fpga/runtime/kernel.hpp"

#include "common/device_source.hpp"
#include "common/work_group.hpp"
#include "fpga/format/error.hpp"

#include <algorithm>
#include <numeric>

namespace ctrl::fpga {
namespace {

const CtrlImplementation &implementation_of(const CtrlPrototype &prototype) {
    for (const CtrlKind kind :
         {CTRL_KIND_FPGA, CTRL_KIND_GENERIC, CTRL_KIND_NATIVE_BINARY, CTRL_KIND_NATIVE_SOURCE})
        if (const CtrlImplementation *found = find_implementation(prototype, kind))
            return *found;
    raise(CTRL_ERROR_NO_KERNEL, "it has no implementation for an FPGA: add one of FPGA, GENERIC");
}

bool share_a_channel(const KernelRecord &a, const KernelRecord &b) {
    return std::ranges::find_first_of(a.channels, b.channels) != a.channels.end();
}

// The kernels that channels join to `kernel`, through autorun ones too.
std::vector<const KernelRecord *> joined_to(const KernelRecord &kernel, const Manifest &manifest) {
    std::vector<const KernelRecord *> joined{&kernel};
    for (std::size_t i = 0; i < joined.size(); i++)
        for (const KernelRecord &other : manifest.kernels)
            if (share_a_channel(*joined[i], other) &&
                std::ranges::count(joined, other.name, &KernelRecord::name) == 0)
                joined.push_back(&other);
    return joined;
}

bool has_nothing_to_do(const CtrlPrototype &prototype, const Ctrl_Thread &threads) {
    return common::volume(common::extents_of(threads)) == 0 && !ctrl::reduces(prototype);
}

} // namespace

Kernel::Kernel(Catalog &catalog, const Pins &pins, const CtrlPrototype &prototype)
    : catalog_(catalog), pins_(pins), joint_(false) {
    add({&prototype, 0, 0, 0});
    finish();
}

Kernel::Kernel(Catalog &catalog, const Pins &pins, std::span<const backend::Member> members)
    : catalog_(catalog), pins_(pins), joint_(true) {
    for (const backend::Member &member : members)
        within(fmt::format("kernel '{}'", member.prototype->name), [&] { add(member); });
    finish();
}

void Kernel::add(const backend::Member &member) {
    const CtrlPrototype &prototype = *member.prototype;
    const CtrlImplementation &implementation = implementation_of(prototype);
    const bool generic = implementation.kind == CTRL_KIND_GENERIC;
    const Catalog::Found found = implementation.kind >= CTRL_KIND_NATIVE_SOURCE
                                     ? catalog_.find_named(prototype)
                                     : catalog_.find(prototype, generic);
    Part part{member, &implementation, {found.variants.begin(), found.variants.end()}};
    if (part.variants.empty()) {
        if (!implementation.body || !catalog_.builds() || found.other_board)
            catalog_.report_missing(prototype, implementation, found);
        part.variants.push_back(catalog_.build(prototype, implementation, false));
        part.may_widen = generic;
    }
    const KernelRecord &best = part.variants.front().record;
    if (best.endless() || !best.channels.empty() || !best.ports.empty()) {
        if (std::ranges::count(state, best.name) > 0)
            refuse("it is named twice, and one circuit holds its channels");
        state.push_back(best.name);
    }
    parts_.push_back(std::move(part));
}

void Kernel::finish() {
    std::list<Variant> &first = parts_.front().variants;
    first.remove_if([&](const Variant &variant) { return !holds_all(*variant.program); });
    if (first.empty())
        refuse(
            "no one binary holds all these kernels: put them in one kernel file, or build GENERIC "
            "ones with --name");

    Program &best = *first.front().program;
    const auto all_endless = [&](const Program &program) {
        return std::ranges::all_of(
            parts_, [&](const Part &part) { return variant_in(part, program).record.endless(); });
    };
    endless = all_endless(best);
    for (const Variant &variant : first) {
        if (all_endless(*variant.program) != endless)
            refuse("it is ENDLESS in only one of {} and {}: remove the older", best.name,
                   variant.program->name);
        for (const Part &part : parts_)
            check_partners(variant_in(part, *variant.program));
        first_variants_.push_back(&variant);
    }
    configuration = &best;
    best.prepare();
}

// Any variant may come to be pinned, so the step suits them all.
std::optional<CtrlIndex> Kernel::block_step(const Ctrl_Thread &space) const {
    if (joint_)
        return {};
    Axes step{1, 1, 1};
    for (const Variant *variant : first_variants_) {
        const std::optional<Axes> own =
            variant->block_step(*parts_.front().member.prototype, space);
        if (!own)
            return {};
        std::ranges::transform(step, *own, step.begin(), std::lcm<std::int64_t, std::int64_t>);
    }
    return common::index_of(step);
}

bool Kernel::holds_all(const Program &program) const {
    return std::ranges::all_of(parts_, [&](const Part &part) {
        return std::ranges::count(part.variants, &program, &Variant::program) > 0;
    });
}

const Variant &Kernel::variant_in(const Part &part, const Program &program) {
    return *std::ranges::find(part.variants, &program, &Variant::program);
}

// Alone, it would wait on its channel for ever.
void Kernel::check_partners(const Variant &variant) const {
    if (variant.native)
        return;
    for (const KernelRecord *other : joined_to(variant.record, *variant.program->binary.manifest))
        if (!other->autorun && std::ranges::none_of(parts_, [&](const Part &part) {
                return other->name == part.member.prototype->name;
            }))
            refuse("channels join '{}' to '{}': launch them in one Ctrl_LaunchTogether",
                   variant.record.name, other->name);
}

backend::Launch Kernel::launch_of(const Part &part, const backend::Launch &launch) const {
    return joint_ ? part.member.part_of(launch) : launch;
}

std::string Kernel::objection(const Part &part, const Variant &variant,
                              const backend::Launch &launch) const {
    const CtrlPrototype &prototype = *part.member.prototype;
    if (const std::string pin = pins_.of(prototype.name); !pin.empty() && !variant.answers_to(pin))
        return fmt::format("'{}' is pinned to {}", prototype.name, pin);
    return variant.objection(prototype, launch_of(part, launch));
}

const Variant *Kernel::choose(const backend::Launch &launch, const Program *loaded,
                              std::string &objections) const {
    const Variant *best = nullptr;
    for (const Variant &variant : parts_.front().variants) {
        if (best && (variant.program != loaded || variant.record.generic != best->record.generic ||
                     variant.record.pipeline.width() < best->record.pipeline.width()))
            continue;
        std::string text;
        for (auto part = parts_.begin(); text.empty() && part != parts_.end(); ++part)
            text = objection(*part, variant_in(*part, *variant.program), launch);
        if (text.empty())
            best = &variant;
        else
            objections += fmt::format("\n  {}: {}", variant.program->name, text);
    }
    return best;
}

Run Kernel::plan(const backend::Host &host, const backend::Launch &launch, const Program *loaded) {
    std::string objections;
    const Variant *best = choose(launch, loaded, objections);
    if (Part &only = parts_.front();
        !best && !joint_ && only.may_widen && objections.ends_with("--wide")) {
        only.variants.push_back(catalog_.build(*only.member.prototype, *only.implementation, true));
        only.may_widen = false;
        best = choose(launch, loaded, objections);
    }
    if (!best)
        refuse("none of its binaries suits this launch:{}", objections);

    Run run;
    run.program = best->program;
    run.endless = endless;
    const cl_uint number = ++run.program->runs;
    for (const Part &part : parts_)
        if (const backend::Launch own = launch_of(part, launch);
            !has_nothing_to_do(*part.member.prototype, own.threads))
            run.invocations.push_back(
                variant_in(part, *run.program).invoke(host, *part.member.prototype, own, number));
    run.program->prepare();
    return run;
}

} // namespace ctrl::fpga
