#include "streams/operator_source.hpp"

#include "dynamic/c_compiler.hpp"
#include "dynamic/source_text.hpp"
#include "errors/error.hpp"

#include <bit>

namespace ctrl::streams {
namespace {

// A fault holds its operator's number plus 1, its cause, and a signed detail.
enum class Cause { aborted, bad_key, overflow };
constexpr int detail_bits = 48, cause_bits = 8;

std::string fault(const Operator &op, Cause cause, std::string_view detail) {
    const std::uint64_t head = (op.number + 1) << cause_bits | static_cast<int>(cause);
    return fmt::format("({:#x}UL | ((uint64_t)({}) & {:#x}UL))", head << detail_bits, detail,
                       (std::uint64_t{1} << detail_bits) - 1);
}

// The numbers depend on the seed and the tuple's index alone, so every device draws the same.
constexpr std::string_view random_numbers = R"(
CTRL_INLINE uint64_t ctrl_scramble(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9UL;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebUL;
    return bits ^ bits >> 31;
}
CTRL_INLINE uint32_t ctrl_draw(uint64_t *dice) {
    *dice += 0x9e3779b97f4a7c15UL;
    return (uint32_t)(ctrl_scramble(*dice) >> 32);
}
)";

constexpr std::string_view window_access = R"(
CTRL_INLINE $value $op_aged(const $value *ring, uint64_t seen, const $value *recent, uint32_t fresh, uint32_t age) {
    if (age < fresh)
        return *(recent - age);
    return ring[(seen - 1 - (age - fresh)) % $size];
}
)";

constexpr std::string_view sum_in_order = R"(
    $sum sum = 0;
    for (uint32_t age = count; age-- > 0;)
        sum += $op_aged(ring, seen, recent, fresh, age);
)";

// Adding halves is more accurate, and makes a shallow circuit.
constexpr std::string_view sum_by_halves = R"(
    $sum terms[$size];
    for (uint32_t age = 0; age < $size; age++)
        terms[age] = age < count ? $op_aged(ring, seen, recent, fresh, age) : 0;
$halves    const $sum sum = terms[0];
)";

// A double sums floats exactly while their exponents lie within a range, so a running sum never
// drifts. `lowest` begins that range, in a float's bits less its sign. A value outside it has the
// window summed afresh, as has each until the window fits a range again.
constexpr std::string_view tally_type = R"(
typedef struct { uint64_t seen, lowest, whole; double real; } CtrlTally;
#define CTRL_NO_RANGE_FITS (1UL << 40)
CTRL_INLINE uint32_t ctrl_magnitude(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits << 1;
}
__attribute__((noinline, unused)) static void ctrl_sum_afresh(CtrlTally *tally, const float *ring, uint32_t size, int range) {
    double sum = 0;
    int least = 255, most = 0;
    for (uint32_t i = 0; i < size; i++) {
        const int exponent = ctrl_magnitude(ring[i]) >> 24;
        sum += ring[i];
        least = ring[i] != 0 && exponent < least ? exponent : least;
        most = exponent > most ? exponent : most;
    }
    const int centred = (least + most - range + 1) / 2;
    const uint64_t lowest = centred < 0 ? 0 : centred > 254 - range ? 254 - range : centred;
    tally->real = sum;
    tally->lowest = most < 255 && most - least <= range ? lowest << 24 : CTRL_NO_RANGE_FITS;
}
)";

constexpr std::string_view tally_reals = R"(
    ctrl_seen[key].real += (double)newest - oldest;
    if (__builtin_expect(ctrl_magnitude(newest) - ctrl_seen[key].lowest >= ($range + 1UL) << 24, 0) &&
        (newest != 0 || ctrl_seen[key].lowest == CTRL_NO_RANGE_FITS))
        ctrl_sum_afresh(ctrl_seen + key, ring, $size, $range);
    const float sum = (float)ctrl_seen[key].real;
)";

constexpr std::string_view tally_integers = R"(
    uint64_t sum = ctrl_seen[key].whole += (uint64_t)newest - (uint64_t)oldest;
    if (__builtin_expect(ctrl_seen[key].lowest != 0, 0)) {
        sum = ctrl_seen[key].lowest = 0;
        for (uint32_t i = 0; i < $size; i++)
            sum += (uint64_t)ring[i];
        ctrl_seen[key].whole = sum;
    }
)";

constexpr std::string_view window_firing = R"(
CTRL_INLINE uint32_t $op_fire($in in, $out *outs, uint64_t *fault, uint32_t key, uint32_t count, uint64_t seen, const $value *recent, uint32_t fresh$parameters) {
    const $value *ring = ctrl_rings + (uint64_t)key * $size;$summing
    uint32_t made = 0;
    $op_compute(in, outs, &made, fault, key % $replicas, key, count, sum, ring, seen, recent, fresh$arguments);
    return made;
}
)";

constexpr std::string_view last_window = R"(
CTRL_INLINE uint32_t $op_last($out *outs, uint64_t *fault, uint32_t key$parameters) {
    const uint64_t seen = ctrl_seen[key];
    const uint32_t missing = $slide - (uint32_t)(seen % $slide);
    if (missing == $slide || missing >= $size)
        return 0;
    const uint32_t count = seen < $size - missing ? (uint32_t)seen : $size - missing;
    return $op_fire(ctrl_newest[key], outs, fault, key, count, seen, ctrl_rings, 0$all);
}
)";

constexpr std::string_view window_step = R"(
    $value *ring = ctrl_rings + key * $size;
    const uint64_t seen = ++ctrl_seen[key]$seen;
    const uint32_t count = seen < $size ? (uint32_t)seen : $size;
    const $value newest = $op_value(in), oldest = ring[(seen - 1) % $size];
    ring[(seen - 1) % $size] = newest;
)";

class OperatorWriter {
  public:
    OperatorWriter(const Pipeline &pipeline, const Operator &op, Dialect dialect)
        : pipeline_(pipeline), op_(op), dialect_(dialect),
          words_(words_of(op).with(
              {{"sum", sum_type()},
               {"parameters",
                state_arguments(op, [&](const State &one) { return parameter(one); })},
               {"all", state_arguments(op, passed)},
               {"arguments", arguments(true)},
               {"input", op.kind == CTRL_GENERATOR ? "uint64_t index, uint64_t ctrl_seed"
                                                   : words_of(op)("$in in")}})) {}

    [[nodiscard]] std::string write() const {
        std::string text = types();
        if (!op_.key.empty())
            text += words_("CTRL_INLINE uint64_t $op_key($in in) {\n    return (uint64_t)(") +
                    users(op_.key, "key") + ");\n}\n";
        if (op_.kind == CTRL_WINDOW)
            text += words_("CTRL_INLINE $value $op_value($in in) {\n    return (") +
                    users(op_.value, "value") + ");\n}\n" + words_(window_access);
        text += compute();
        if (op_.kind == CTRL_WINDOW)
            text += words_.with({{"summing", summing()}})(window_firing);
        if (op_.slide > 1)
            text += words_(last_window);
        return text + apply() + phase("begin", op_.begin, false) +
               phase("end", op_.end, op_.emits());
    }

  private:
    static std::string passed(const State &state) {
        return state.name.starts_with("ctrl_") ? state.name : "ctrl_its_" + state.name;
    }

    [[nodiscard]] std::string pointer(const State &state) const {
        return fmt::format("{}{} *", state.kind == CTRL_STATE_CONSTANT ? "const " : "",
                           type_name(op_, state));
    }

    [[nodiscard]] std::string parameter(const State &state) const {
        return pointer(state) + passed(state);
    }

    // The user's states as a phase names them. Only `compute` has a key.
    [[nodiscard]] std::string parameters(bool with_key) const {
        std::string text;
        for (const State &state : op_.states)
            if (with_key || state.kind != CTRL_STATE_KEYED)
                text += ", " + pointer(state) + state.name;
        return text;
    }

    [[nodiscard]] std::string arguments(bool with_key) const {
        std::string text;
        for (const State &state : op_.states) {
            if (state.kind != CTRL_STATE_KEYED)
                text += ", " + passed(state);
            else if (with_key)
                text += fmt::format(", {} + (uint64_t)key * {}", passed(state), state.count);
        }
        return text;
    }

    [[nodiscard]] const char *sum_type() const {
        const Type &type = op_.value_type;
        return type.type_class == CTRL_CLASS_REAL       ? type.name.c_str()
               : type.type_class == CTRL_CLASS_UNSIGNED ? "uint64_t"
                                                        : "int64_t";
    }

    [[nodiscard]] bool sums() const { return mentions(op_.compute, "ctrl_window_sum"); }
    [[nodiscard]] bool sums_by_halves() const {
        return sums() && op_.value_type.type_class == CTRL_CLASS_REAL && op_.size <= 64 &&
               std::has_single_bit(static_cast<unsigned>(op_.size));
    }

    [[nodiscard]] std::string summing() const {
        if (!sums_by_halves())
            return words_(sums() ? sum_in_order : "\n    const $sum sum = 0;\n");
        std::string halves;
        for (int half = op_.size / 2; half > 0; half /= 2)
            halves += fmt::format("    for (int i = 0; i < {0}; i++)\n"
                                  "        terms[i] += terms[i + {0}];\n",
                                  half);
        return words_.with({{"halves", halves}})(sum_by_halves);
    }

    // The user's text, on lines of its own.
    [[nodiscard]] std::string users(const std::string &text, const char *part) const {
        if (dialect_ != Dialect::host)
            return "\n    " + text + "\n    ";
        const std::string own = fmt::format("<{} of {}>", part, op_.name);
        const std::string ours = fmt::format("<operator {} of {}>", op_.name, pipeline_.name);
        const bool placed = op_.site.file && &text == &op_.compute;
        return dynamic::line_directive(placed ? op_.site : CtrlSite{own.c_str(), 1}) + text + "\n" +
               dynamic::line_directive({ours.c_str(), 1});
    }

    [[nodiscard]] std::string types() const {
        std::string text = dialect_ == Dialect::host ? users("", "types") : "\n";
        const auto add = [&](const Type &type, const std::string &alias) {
            text += fmt::format("typedef {} {};\n", type.name, alias);
            if (dialect_ == Dialect::host)
                text +=
                    fmt::format("_Static_assert(sizeof({0}) == {1} && _Alignof({0}) <= 64, \"the "
                                "host gave this type a size of {1} bytes\");\n",
                                alias, type.size);
        };
        add(op_.in, words_("$in"));
        add(op_.out, words_("$out"));
        if (op_.kind == CTRL_WINDOW)
            add(op_.value_type, words_("$value"));
        for (const State &state : op_.states)
            add(state.type, type_name(op_, state));
        return text;
    }

    // `head` ends before its bracket. The function returns `result` after a ctrl_abort.
    [[nodiscard]] std::string function(const std::string &head, std::string before,
                                       const std::string &body, const char *part,
                                       const char *result, bool emits) const {
        std::string macros = fmt::format(
            "#define ctrl_abort(code) do {{ *ctrl_fault = {}; return {}; }} while (0)\n",
            fault(op_, Cause::aborted, "code"), result);
        if (emits)
            macros +=
                fmt::format("#define ctrl_emit(...) do {{ if (*ctrl_made < {}) "
                            "ctrl_outs[(*ctrl_made)++] = (__VA_ARGS__); else *ctrl_fault = {}; "
                            "}} while (0)\n",
                            op_.fanout, fault(op_, Cause::overflow, "0"));
        if (mentions(body, "replica"))
            before += "    const uint32_t replica = ctrl_replica;\n";
        const bool is_map = std::string_view(result) == "out";
        return fmt::format(
            "{}CTRL_INLINE {}) {{\n{}    {{{}}}\n{}}}\n#undef ctrl_abort\n#undef ctrl_emit\n",
            macros, head, before, users(body, part), is_map ? "    return out;\n" : "");
    }

    [[nodiscard]] std::string zero_out() const {
        return words_(op_.out.type_class == CTRL_CLASS_OPAQUE
                          ? "    $out out;\n    memset(&out, 0, sizeof out);\n"
                          : "    $out out = 0;\n");
    }

    [[nodiscard]] std::string compute() const {
        const bool maps = !op_.emits() && op_.kind != CTRL_FILTER && op_.kind != CTRL_COLLECTOR;
        const bool copies = op_.kind != CTRL_GENERATOR && op_.in.name == op_.out.name;
        std::string head = words_(maps                      ? "$out"
                                  : op_.kind == CTRL_FILTER ? "bool"
                                                            : "void") +
                           words_(" $op_compute($input");
        if (op_.emits())
            head += words_(", $out *ctrl_outs, uint32_t *ctrl_made");
        head += ", uint64_t *ctrl_fault, uint32_t ctrl_replica";
        if (!op_.key.empty())
            head += op_.keyed ? ", const uint32_t key" : ", const uint64_t key";
        std::string before = !maps && !op_.emits() ? ""
                             : copies              ? words_("    $out out = in;\n")
                                                   : zero_out();
        std::string macros;
        if (op_.kind == CTRL_WINDOW) {
            head += words_(", const uint32_t ctrl_count, $sum ctrl_sum, const $value *ctrl_ring, "
                           "uint64_t ctrl_past, const $value *ctrl_recent, uint32_t ctrl_fresh");
            before += "    const int count = (int)ctrl_count;\n";
            macros = words_("#define ctrl_window(i) $op_aged(ctrl_ring, ctrl_past, ctrl_recent, "
                            "ctrl_fresh, ctrl_count - 1 - (uint32_t)(i))\n") +
                     (sums() ? "#define ctrl_window_sum() ctrl_sum\n" : "");
        } else if (op_.kind == CTRL_GENERATOR) {
            before += "    uint64_t ctrl_dice = ctrl_scramble(ctrl_scramble(ctrl_seed) + index);\n";
            macros = "#define ctrl_random() ctrl_draw(&ctrl_dice)\n"
                     "#define ctrl_uniform() ((float)(ctrl_random() >> 8) * (1.0f / 16777216))\n";
        }
        return macros +
               function(head + parameters(true), before, op_.compute, "compute",
                        maps                      ? "out"
                        : op_.kind == CTRL_FILTER ? "0"
                                                  : "",
                        op_.emits()) +
               "#undef ctrl_window\n#undef ctrl_window_sum\n#undef ctrl_random\n#undef "
               "ctrl_uniform\n";
    }

    [[nodiscard]] std::string phase(const char *name, const std::string &body, bool emits) const {
        if (body.empty())
            return {};
        const Words words = words_.with({{"phase", name}, {"unkeyed", arguments(false)}});
        return function(words("void $op_at_$phase($out *ctrl_outs, uint32_t *ctrl_made, uint64_t "
                              "*ctrl_fault, uint32_t ctrl_replica") +
                            parameters(false),
                        emits ? zero_out() : "", body, name, "", emits) +
               words(
                   R"(CTRL_INLINE uint32_t $op_$phase($out *outs, uint64_t *fault, uint32_t replica$parameters) {
    uint32_t made = 0;
    $op_at_$phase(outs, &made, fault, replica$unkeyed);
    return made;
}
)");
    }

    [[nodiscard]] std::string window_body() const {
        const int range = 29 - static_cast<int>(std::bit_width(static_cast<unsigned>(op_.size)));
        const Words words = words_.with({{"range", range}});
        if (op_.tallies)
            return words(window_step) +
                   words(op_.value_type.type_class == CTRL_CLASS_REAL ? tally_reals
                                                                      : tally_integers) +
                   words(R"(    uint32_t made = 0;
    if (__builtin_expect(seen >= $size, 1)) /* then the count is a constant */
        $op_compute(in, outs, &made, fault, replica, key, $size, sum, ring, seen, ring, 0$arguments);
    else
        $op_compute(in, outs, &made, fault, replica, key, (uint32_t)seen, sum, ring, seen, ring, 0$arguments);
    return made;
)");
        return words(window_step) +
               words(op_.slide == 1 ? ""
                                    : "    ctrl_newest[key] = in;\n    if (seen % $slide != 0)\n   "
                                      "     return 0;\n") +
               words("    return $op_fire(in, outs, fault, key, count, seen, ring, 0$all);\n");
    }

    [[nodiscard]] std::string apply() const {
        const Words words = words_.with(
            {{"call",
              words_.with({{"given", op_.kind == CTRL_GENERATOR ? "index, ctrl_seed" : "in"},
                           {"room", op_.emits() ? ", outs, &made" : ""},
                           {"key", op_.key.empty() ? "" : ", key"}})(
                  "$op_compute($given$room, fault, replica$key$arguments)")}});
        std::string text =
            words("CTRL_INLINE uint32_t $op_apply($input, $out *outs, uint64_t *fault, "
                  "uint32_t replica$parameters) {\n");
        if (!op_.key.empty())
            text += words("    const uint64_t key = $op_key(in);\n");
        if (op_.keyed)
            text += words(
                "    if (key >= $keys) {\n        *fault = $badkey;\n        return 0;\n    }\n");
        return text +
               (op_.kind == CTRL_WINDOW
                    ? window_body()
                    : words(op_.kind == CTRL_FLAT_MAP
                                ? "    uint32_t made = 0;\n    $call;\n    return made;\n"
                            : op_.kind == CTRL_FILTER ? "    outs[0] = in;\n    return $call;\n"
                            : op_.kind == CTRL_COLLECTOR
                                ? "    $call;\n    return 1;\n"
                                : "    outs[0] = $call;\n    return 1;\n")) +
               "}\n";
    }

    const Pipeline &pipeline_;
    const Operator &op_;
    Dialect dialect_;
    Words words_;
};

} // namespace

std::string operator_source(const Pipeline &pipeline, Dialect dialect) {
    // A device's functions are inlined as it is, and hidden ones can be on the host.
    std::string text =
        dialect == Dialect::host
            ? "#include <string.h>\n#pragma GCC visibility push(hidden)\n" + std::string(tally_type)
            : "#include <string.h>\n#undef CTRL_INLINE\n#define CTRL_INLINE\n";
    if (dialect == Dialect::host)
        text += pipeline.declarations;
    else
        text += replaced(pipeline.declarations, "\n#line ", "\n// ");
    if (pipeline.generates())
        text += random_numbers;
    for (const Operator &op : pipeline.operators)
        text += OperatorWriter(pipeline, op, dialect).write();
    return text;
}

void check_operators(const Pipeline &pipeline) {
    // gcc looks for a missing `return` only in a function that is used.
    std::string text = operator_source(pipeline, Dialect::host);
    for (const Operator &op : pipeline.operators)
        if (op.kind == CTRL_FILTER)
            text += words_of(op)("\nvoid *const $op_used = (void *)$op_compute;\n");
    dynamic::compile(text, dynamic::Effort::check, nullptr);
}

Words words_of(const Operator &op) {
    return {{"op", "ctrl_" + op.name},
            {"in", "CtrlIn_" + op.name},
            {"out", "CtrlOut_" + op.name},
            {"value", "CtrlValue_" + op.name},
            {"replicas", op.replicas},
            {"fanout", op.fanout},
            {"keys", op.keys},
            {"size", op.size},
            {"slide", op.slide},
            {"seen", op.tallies ? ".seen" : ""},
            {"badkey", fault(op, Cause::bad_key, "key")}};
}

std::string type_name(const Operator &op, const State &state) {
    if (state.name.starts_with("ctrl_"))
        return words_of(op)(state.name == "ctrl_rings"  ? "$value"
                            : state.name == "ctrl_seen" ? state.type.name.c_str()
                                                        : "$in");
    return fmt::format("CtrlState{}_{}", op.number, state.name);
}

std::string address_of(const Operator &op, const State &state, std::string_view replica) {
    return fmt::format(
        "({} *)(ctrl_state + {}{})", type_name(op, state), state.offset,
        state.per_replica() ? fmt::format(" + (uint64_t){} * {}", replica, state.stride) : "");
}

std::string state_arguments(const Operator &op,
                            const std::function<std::string(const State &)> &address) {
    std::string text;
    for (const auto *states : {&op.states, &op.window_states})
        for (const State &state : *states)
            text += ", " + address(state);
    return text;
}

void raise_fault(const Pipeline &pipeline, std::uint64_t fault) {
    const Operator &op = pipeline.operators.at((fault >> (detail_bits + cause_bits)) - 1);
    const auto cause = static_cast<Cause>(fault >> detail_bits & ((1U << cause_bits) - 1));
    const std::int64_t detail =
        static_cast<std::int64_t>(fault << (64 - detail_bits)) >> (64 - detail_bits);
    const std::string name = fmt::format("operator '{}'{}", op.name,
                                         op.site.file ? " (" + to_string(op.site) + ")" : "");
    if (cause == Cause::bad_key)
        raise(CTRL_ERROR_TASK,
              "{} was sent the key {}, and its keys are 0 to {}: give it more keys", name, detail,
              op.keys - 1);
    if (cause == Cause::overflow)
        raise(CTRL_ERROR_TASK, "{} emitted more than its fanout of {} tuples at once: raise that",
              name, op.fanout);
    raise(CTRL_ERROR_TASK, "{} called ctrl_abort({})", name, detail);
}

} // namespace ctrl::streams
