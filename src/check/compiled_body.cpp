#include "check/compiled_body.hpp"

#include "check/audit.hpp"
#include "check/fibers.hpp"
#include "check/instrument.hpp"
#include "dynamic/c_compiler.hpp"
#include "dynamic/source_kernel.hpp"

#include <deque>

namespace ctrl::checker {
namespace {

constexpr std::string_view prelude =
#include "compiled/interface.h.inc"

#include "compiled/prelude.h.inc"
    ;

// Only at need, since a header's other names may be the user's too.
constexpr auto library_headers =
    std::to_array<std::pair<const char *, const char *>>({{"printf", "stdio.h"},
                                                          {"memcpy", "string.h"},
                                                          {"memmove", "string.h"},
                                                          {"memset", "string.h"},
                                                          {"memcmp", "string.h"},
                                                          {"__assert_fail", "assert.h"}});

std::int64_t checked_offset(const char *file, int line, bool writes, int count,
                            std::int64_t parameter, std::int64_t i, std::int64_t j, std::int64_t k,
                            std::int64_t l) {
    return Actor::current()->offset(
        static_cast<int>(parameter),
        {{file, line}, writes ? Hit::Use::write : Hit::Use::read, {count, {i, j, k, l}}});
}

void meet_at_barrier() {
    const Actor &actor = *Actor::current();
    Fibers::barrier();
    actor.resume();
}

} // namespace

CompiledBody::CompiledBody(const CtrlPrototype &prototype, const CtrlImplementation &implementation)
    : implementation_(implementation) {
    std::deque<std::string> texts;
    const auto instrumented = [&](const char *text) {
        uses_accessors_ |= text && std::strstr(text, "ctrl_closed");
        return text ? texts.emplace_back(instrument(text)).c_str() : nullptr;
    };
    std::deque<CtrlDeclaration> declarations;
    const CtrlDeclaration *newest = nullptr;
    for (const auto *given = *implementation.declarations; given; given = given->next) {
        CtrlDeclaration &copy = declarations.emplace_back(*given);
        copy.text = instrumented(copy.text);
        copy.next = std::exchange(newest, &copy);
    }
    // Not a copy, since other threads write `prepared`.
    const CtrlImplementation rewritten{implementation.kind,
                                       implementation.site,
                                       nullptr,
                                       implementation.parameters,
                                       instrumented(implementation.body),
                                       &newest,
                                       implementation.order,
                                       implementation.cplusplus,
                                       nullptr};
    source_ = common::assemble(prototype, rewritten, {});
}

const CtrlCheckedBody &CompiledBody::load() const {
    std::string includes = dynamic::includes_of(implementation_);
    for (const auto &[name, header] : library_headers)
        if (source_.names.contains(name))
            includes += fmt::format("#include <{}>\n", header);
    if (implementation_.cplusplus && source_.names.contains("std"))
        includes += "#include <algorithm>\n#include <cstdint>\n#include <cstdio>\n"
                    "#include <cstring>\n#include <limits>\n";

    // The body's own braces let it reuse the name of an index.
    const bool groups = implementation_.kind == CTRL_KIND_GPU;
    const std::string text =
        fmt::format("{}{}{}{}static void ctrl_body(const CtrlIndex threadId, const CtrlIndex "
                    "threadCount {}{}) {{ {} }}\nCTRL_ENTRY({})",
                    includes, prelude, source_.declarations, source_.line,
                    groups ? "CTRL_GROUP_PARAMETERS" : "", source_.parameters, source_.body,
                    groups ? "CTRL_GROUP_ARGUMENTS" : "");
    const auto effort =
        implementation_.cplusplus ? dynamic::Effort::quick_cxx : dynamic::Effort::quick;
    auto &body = *static_cast<CtrlCheckedBody *>(
        const_cast<void *>(dynamic::compile(text, effort, "ctrl_checked")));
    body.offset = checked_offset;
    body.barrier = meet_at_barrier;
    return body;
}

} // namespace ctrl::checker
