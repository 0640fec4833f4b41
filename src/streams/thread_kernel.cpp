#include "streams/thread_kernel.hpp"

#include "streams/engine.hpp"

#include <ctrl/dynamic.h>

namespace ctrl::streams {
namespace {

constexpr std::string_view pointers = R"(
    uint64_t *ctrl_report = report_tile.data;
    uint8_t *ctrl_work = work_tile.data;
    uint8_t *ctrl_state = state_tile.data;
)";

constexpr std::string_view one_step = R"(
    const uint8_t *ctrl_input = input_tile.data;
    uint8_t *ctrl_output = output_tile.data;
    ctrl_run(ctrl_step, (uint32_t)threadId.x, counters, $arguments);
)";

// The ring's words are volatile, since a cache may hold those of a slot's last batch.
constexpr std::string_view resident = R"(
    CTRL_LOCAL uint64_t order[8];
    $global volatile uint64_t *ring = ($global volatile uint64_t *)ctrl_extra;
    const uint32_t me = (uint32_t)threadId.x, patience = ctrl_tuples;
    const uint64_t start = ring[$finished];
    uint8_t *ctrl_input = output_tile.data;
    for (uint64_t number = start; number < start + 1024; number++) {
        $global volatile uint64_t *posted = ring + $orders + number % $slots * $orderwords;
        ctrl_barrier();
        if (me == 0) {
            uint32_t looks = 0;
            while (looks < patience && ring[$posted] == number)
                looks++;
            order[7] = looks < patience;
            $fence;
        }
        ctrl_barrier();
        if (order[7] == 0)
            break;
        for (uint32_t i = me; i <= $inputwords; i += $group)
            order[i] = posted[i];
        ctrl_barrier();

        const uint64_t ctrl_first = order[$first];
        const uint32_t ctrl_tuples = (uint32_t)order[$count], ctrl_inlet = (uint32_t)order[$inlet];
        $global uint8_t *ctrl_output = ($global uint8_t *)(ring + $outputs + order[$slot] * $slotoutput);
        $global volatile uint64_t *tuples = ring + $inputs + order[$slot] * $slotinput;
        const uint32_t words = (uint32_t)order[$inputwords];
        for (uint32_t base = me; base < words; base += 4 * $group) {
            uint64_t loaded[4];
            for (uint32_t i = 0; i < 4; i++)
                loaded[i] = base + i * $group < words ? tuples[base + i * $group] : 0;
            for (uint32_t i = 0; i < 4 && base + i * $group < words; i++)
                ((uint64_t *)ctrl_input)[base + i * $group] = loaded[i];
        }
        for (int step = (int)order[$step]; step >= 0; step = ctrl_after(step)) {
            ctrl_barrier();
            const uint32_t threads = ctrl_threads_of(step, ctrl_tuples, ctrl_work);
            for (uint32_t thread = me; thread < threads; thread += $group)
                ctrl_run(step, thread, counters, $arguments);
        }
        $fence;
        ctrl_barrier();
        if (me == 0) {
            posted[$fault] = ctrl_report[0];
            posted[$delivered] = ctrl_report[1];
            $fence;
            ring[$finished] = number + 1;
        }
    }
    if (me == 0) {
        $fence;
        ring[$leavings] = ctrl_step;
    }
)";

// For the steps of this width, or with 0 for all.
std::string dispatchers(const Program &program, int width) {
    std::string runs, threads, nexts;
    for (std::size_t number = 0; number < program.steps.size(); number++) {
        const Step &step = program.steps[number];
        if (width != 0 && step.width != width)
            continue;
        const Words words{{"step", number},
                          {"width", step.width},
                          {"units", Program::units_text(step)},
                          {"next", step.next},
                          {"arguments", batch_arguments}};
        runs += words(R"(    case $step:
        if (thread / $width < $units)
            ctrl_step_$step(thread / $width, thread % $width, counters, $arguments);
        break;
)");
        threads += words("    case $step: return $units * $width;\n");
        nexts += words("    case $step: return $next;\n");
    }
    return Words{{"runs", runs},
                 {"threads", threads},
                 {"nexts", nexts},
                 {"parameters", batch_parameters}}(R"(
void ctrl_run(uint32_t step, uint32_t thread, uint32_t *counters, $parameters) {
    if (ctrl_report[0] != 0)
        return;
    switch (step) {
$runs    }
}
uint32_t ctrl_threads_of(int step, uint32_t ctrl_tuples, uint8_t *ctrl_work) {
    switch (step) {
$threads    }
    return 0;
}
int ctrl_after(int step) {
    switch (step) {
$nexts    }
    return -1;
}
)");
}

const CtrlPrototype &define(const Pipeline &pipeline, const Machine &machine,
                            const Program &program, int width, int group, const std::string &body) {
    const Words words{{"digits", 1 << machine.digit_bits()},
                      {"team", machine.team},
                      {"teams", group / machine.team}};
    const std::string text =
        words(machine.team == 1 || width == 1
                  ? "    uint32_t counters[$digits];"
                  : "    CTRL_LOCAL uint32_t all_counters[$teams * $digits];\n"
                    "    uint32_t *counters = all_counters + (uint32_t)localId.x / "
                    "$team * $digits;") +
        std::string(pointers) + body;
    const std::string source = program.source + dispatchers(program, width);
    const std::string signature =
        fmt::format("{}{} GROUP({})", pipeline.name, kernel_parameters, group);
    const CtrlText declarations{source.c_str(), {}};
    const CtrlKind kind = machine.team > 1 ? CTRL_KIND_CUDA
                          : width == 0     ? CTRL_KIND_GPU
                                           : CTRL_KIND_GENERIC;
    const CtrlKernelBody only{kind, {text.c_str(), {}}};
    const CtrlPrototype *prototype = ctrl_define({}, signature.c_str(), &declarations, &only, 1);
    if (!prototype)
        throw Error(Ctrl_LastStatus(), Ctrl_LastError());
    return *prototype;
}

} // namespace

Machine thread_machine(const std::string &device) {
    return {0, device.starts_with("cuda:") ? 32 : 1};
}

const CtrlPrototype &step_kernel(const Pipeline &pipeline, const Machine &machine,
                                 const Program &program, int width) {
    return define(pipeline, machine, program, width, step_group,
                  Words{{"arguments", batch_arguments}}(one_step));
}

const CtrlPrototype &resident_kernel(const Pipeline &pipeline, const Machine &machine,
                                     const Program &program, const RingLayout &layout, int group) {
    using Ring = RingLayout;
    const bool cuda = machine.team > 1;
    const Words words{{"arguments", batch_arguments},
                      {"global", cuda ? "" : "__global"},
                      {"fence", cuda ? "__threadfence_system()" : "__atomic_thread_fence(5)"},
                      {"group", group},
                      {"posted", Ring::posted},
                      {"finished", Ring::finished},
                      {"leavings", Ring::leavings},
                      {"orders", Ring::orders},
                      {"orderwords", Ring::order_words},
                      {"step", Ring::step},
                      {"first", Ring::first},
                      {"count", Ring::count},
                      {"inlet", Ring::inlet},
                      {"slot", Ring::slot},
                      {"inputwords", Ring::input_words},
                      {"fault", Ring::fault},
                      {"delivered", Ring::delivered},
                      {"slots", layout.slots},
                      {"inputs", layout.inputs()},
                      {"outputs", layout.outputs()},
                      {"slotinput", layout.slot_input_words},
                      {"slotoutput", layout.slot_output_words}};
    return define(pipeline, machine, program, 0, group, words(resident));
}

} // namespace ctrl::streams
