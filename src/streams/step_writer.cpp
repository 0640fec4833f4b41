#include "streams/step_writer.hpp"

#include <fmt/core.h>

#include <utility>

namespace ctrl::streams {
namespace {

std::string count_text(int counter) {
    return counter < 0 ? "ctrl_tuples" : fmt::format("((uint32_t *)ctrl_work)[{}]", counter);
}

constexpr std::string_view sum_level = R"(
    const uint32_t length = $length;
    uint32_t before = 0;
    for (uint32_t start = unit * $radix; start < length && start < (unit + 1) * $radix; start += $team) {
        const uint32_t i = start + member;
        uint32_t total = 0;
        const uint32_t sum = ctrl_team_sum(i < length ? ($numbers)[i] : 0, member, &total);
        if (i < length)
            ($sums)[i] = before + sum;
        before += total;
    }
    if (member == 0)
        $result = before;
)";

constexpr std::string_view run_of_tuples = R"(
    $element *to = $to + $place;
    uint32_t made = 0;
    const uint32_t end = count - unit * $chunk < $chunk ? count : (unit + 1) * $chunk;
    for (uint32_t i = unit * $chunk; i < end; i++) {$take    }
    $close
)";

constexpr std::string_view close_gaps = R"(
    const uint32_t made = ($made)[unit];
    if (made == 0)
        return;
    const $element *from = $to + $place;
    $element *to = $target + $before(ctrl_work, unit);
    for (uint32_t i = 0; i < made; i++)
        to[i] = from[i];
)";

} // namespace

std::string Extent::text(const std::string &count) const {
    return chunk == whole
               ? std::to_string(of(0))
               : fmt::format("((({} / {} + 1) * {} - 1) / {} + 1)", count, chunk, times, per);
}

std::string Program::units_text(const Step &step) {
    return step.units.text(count_text(step.counter));
}

void StepWriter::add(const std::string &body, Extent units, int width, bool light) {
    const int number = static_cast<int>(program_.steps.size());
    program_.steps.push_back({units, width, light, counter, head->number, number + 1});
    program_.source += fmt::format(
        "\nCTRL_INLINE void ctrl_step_{}(uint32_t unit, uint32_t member, "
        "uint32_t *counters, {}) {{\n    const uint32_t count = {};{}}}\n",
        number, batch_parameters, count_text(counter), std::exchange(preamble_, {}) + body);
}

std::string StepWriter::room(const std::string &type, std::size_t size, std::int64_t count) {
    const std::size_t offset = work_used;
    work_used += round_up(size * count, 256);
    program_.work_bytes = std::max(program_.work_bytes, work_used);
    return fmt::format("(({} *)(ctrl_work + {}))", type, offset);
}

// Each level sums runs of the one below. Nothing is passed back down: a reader adds the levels up.
std::string StepWriter::prefix_sums(const std::string &numbers, Extent length,
                                    const std::string &total) {
    const std::int64_t radix = machine.workers > 0 ? 4096 : machine.team > 1 ? 256 : 64;
    std::string terms, from = numbers;
    std::string sums = room("uint32_t", 4, length.of(capacity));
    for (bool top = false; !top;) {
        Extent units = length;
        units.per *= radix;
        top = units.of(capacity) == 1;
        const std::string above = room("uint32_t", 4, units.of(capacity));
        add(Words{{"length", length.text("count")},
                  {"radix", radix},
                  {"team", machine.team},
                  {"numbers", from},
                  {"sums", sums},
                  {"result", top && !total.empty() ? total : above + "[unit]"}}(sum_level),
            units, machine.team, length.chunk > 1);
        terms += fmt::format("{}{}[i / {}]", terms.empty() ? "" : " + ", sums, length.per);
        from = sums = above;
        length = units;
    }
    std::string name = fmt::format("ctrl_before_{}", sums_++);
    program_.source += fmt::format(
        "\nCTRL_INLINE uint32_t {}(uint8_t *ctrl_work, uint32_t i) {{\n    return {};\n}}\n", name,
        terms);
    return name;
}

Outlet StepWriter::outlet(Extent units, std::int64_t tuples, bool in_order) {
    const std::string place = fmt::format("(uint64_t)unit * {}", tuples * spread);
    if (units.of(capacity) == 1)
        return {words.with(
                    {{"to", words("$target")}, {"place", "0"}, {"close", words("$total = made;")}}),
                [] {}};
    if (exact && in_order)
        return {words.with({{"to", words("$target")},
                            {"place", place},
                            {"close", words.with({{"spread", spread}})(
                                          "if (unit == 0) $total = count * $spread;")}}),
                [] {}};

    const std::string made = room("uint32_t", 4, units.of(capacity));
    const Words own = words.with(
        {{"to", room(words("$element"), element_size, units.of(capacity) * tuples * spread)},
         {"place", place},
         {"made", made},
         {"close", made + "[unit] = made;"}});
    return {own, [this, own, made, units] {
                const std::string before = prefix_sums(made, units, own("$total"));
                if (element_size > 0)
                    add(own.with({{"before", before}})(close_gaps), units);
            }};
}

void StepWriter::add_runs(const std::string &take, std::int64_t chunk) {
    const Outlet runs = outlet({chunk}, chunk, true);
    add(runs.words.with({{"chunk", fmt::format("{}u", chunk)}, {"take", take}})(run_of_tuples),
        {chunk});
    runs.finish();
}

std::string StepWriter::passing_on(const std::string &call) const {
    return words.with({{"call", call}})(R"(
        $out outs[$fanout];
        uint64_t fault = 0;
        const uint32_t emitted = $call;
        made += $op_rest(outs, emitted, to + made, &fault, replica, ctrl_state);
        if (fault != 0)
            ctrl_report[0] = fault;
)");
}

// On a core, the empty asm keeps each state's address in a register. The compiler would otherwise
// add its parts up for every tuple.
std::string StepWriter::taking(const std::function<std::string(const State &)> &address) {
    const bool one_by_one = machine.workers > 0 && (head->serial || head->keyed);
    const std::string state = state_arguments(*head, [&](const State &one) {
        std::string place = address ? address(one) : "";
        if (place.empty())
            place = address_of(*head, one, "replica");
        if (!one_by_one || one.per_replica())
            return place;
        preamble_ +=
            fmt::format("\n    {0} *held_{1} = {2};\n    __asm__(\"\" : \"+r\"(held_{1}));",
                        type_name(*head, one), one.name, place);
        return "held_" + one.name;
    });
    const bool reads = one_by_one && head->kind != CTRL_GENERATOR;
    return words(reads ? "\n        __builtin_prefetch(&$item + 32768 / sizeof $item, 0, 2);"
                       : "") +
           words("\n        const uint32_t replica = $route;") +
           passing_on(words("$op_apply($tuple, outs, &fault, replica") + state + ")");
}

std::string team_functions(const Machine &machine) {
    if (machine.team == 1)
        return R"(
CTRL_INLINE void ctrl_team_wait(void) {}
CTRL_INLINE void ctrl_team_count(uint32_t *counter) { ++*counter; }
CTRL_INLINE uint32_t ctrl_team_sum(uint32_t number, uint32_t member, uint32_t *total) {
    *total = number;
    return 0;
}
CTRL_INLINE uint32_t ctrl_team_claim(uint32_t *counters, uint32_t digit, int bits, bool present, uint32_t member) {
    return counters[digit]++;
}
)";
    // A claim gives the members that have one digit the next places of its counter, in their order.
    return R"c(
CTRL_INLINE void ctrl_for_the_host_check(void) { /* which does not know CUDA's functions */
    _Pragma("GCC diagnostic ignored \"-Wimplicit-function-declaration\"");
}
CTRL_INLINE void ctrl_team_wait(void) { __syncwarp(); }
CTRL_INLINE void ctrl_team_count(uint32_t *counter) { atomicAdd(counter, 1u); }
CTRL_INLINE uint32_t ctrl_team_sum(uint32_t number, uint32_t member, uint32_t *total) {
    uint32_t sum = number;
    for (uint32_t distance = 1; distance < 32; distance *= 2) {
        const uint32_t earlier = __shfl_up_sync(~0u, sum, distance);
        sum += member >= distance ? earlier : 0;
    }
    *total = __shfl_sync(~0u, sum, 31);
    return sum - number;
}
CTRL_INLINE uint32_t ctrl_team_claim(uint32_t *counters, uint32_t digit, int bits, bool present, uint32_t member) {
    uint32_t alike = __ballot_sync(~0u, present);
    for (int bit = 0; bit < bits; bit++) {
        const uint32_t ones = __ballot_sync(~0u, digit >> bit & 1);
        alike &= digit >> bit & 1 ? ones : ~ones;
    }
    const uint32_t place = counters[digit] + __popc(alike & ((1u << member) - 1));
    __syncwarp();
    if (present && alike >> member == 1)
        counters[digit] = place + 1;
    __syncwarp();
    return place;
}
)c";
}

} // namespace ctrl::streams
