#include "streams/pipeline.hpp"

#include "dynamic/signature.hpp"
#include "errors/error.hpp"
#include "streams/declarations.hpp"
#include "streams/text.hpp"

#include <ctrl/dynamic.h>

#include <algorithm>
#include <array>

namespace ctrl::streams {
namespace {

constexpr std::int64_t most_replicas = 1 << 20, most_sources = 64, most_keys = 1 << 30;
constexpr std::int64_t most_values = 1 << 20, most_spread = 1 << 24, most_depth = 1 << 24;
constexpr std::int64_t most_in_flight = 1 << 30, most_state_bytes = std::int64_t{1} << 40;
// What one phase emits lies on a thread's stack.
constexpr std::size_t most_emitted_bytes = 64 << 10;
constexpr std::size_t line_bytes = 64;

constexpr std::array kind_names{"Source",  "Generator", "Map",  "Filter",
                                "FlatMap", "Window",    "Sink", "Collector"};

std::string text_of(const char *text) {
    return text ? text : "";
}

std::string identifier(const char *name, const char *what) {
    if (!name || !dynamic::is_identifier(name) || std::strlen(name) > 64)
        raise(CTRL_ERROR_INVALID, "{} is '{}', and must be a C name of at most 64 characters", what,
              text_of(name));
    return name;
}

std::int64_t within(std::int64_t value, std::int64_t usual, std::int64_t most, const char *what) {
    if (value < 0 || value > most || (value == 0 && usual == 0))
        raise(CTRL_ERROR_INVALID, "{} is {}, and must be from 1 to {}", what, value, most);
    return value == 0 ? usual : value;
}

// A number's type is named by its kind and size, since devices do not know the host's typedefs.
Type type_of(const CtrlType &given, const char *what) {
    if (!given.name || given.size == 0)
        raise(CTRL_ERROR_INVALID, "{} has no type", what);
    const bool is_struct = given.type_class == CTRL_CLASS_OPAQUE;
    const CtrlType *known = is_struct ? &given : ctrl_type_of(given.type_class, given.size);
    if (!known)
        raise(CTRL_ERROR_INVALID, "{} has the type {}, which no device can take", what, given.name);
    if (known->size > most_emitted_bytes || known->alignment == 0 || known->alignment > line_bytes)
        raise(CTRL_ERROR_INVALID,
              "{} has the type {}, of {} bytes aligned to {}: the limits are {} and {}", what,
              given.name, known->size, known->alignment, most_emitted_bytes, line_bytes);
    return {known->name, known->type_class, known->size, known->alignment};
}

bool same(const Type &a, const Type &b) {
    return a.name == b.name && a.size == b.size;
}

void check_place(CtrlOperatorKind kind, bool is_first, bool is_last) {
    const bool opens = kind == CTRL_SOURCE || kind == CTRL_GENERATOR;
    const bool closes = kind == CTRL_SINK || kind == CTRL_COLLECTOR;
    if (is_first && !opens)
        raise(CTRL_ERROR_INVALID,
              "it is a {}, and the pipeline has no source: begin with a Source or a Generator",
              kind_names.at(kind));
    if (is_last && !closes)
        raise(CTRL_ERROR_INVALID,
              "it is a {}, and the pipeline has no sink: end with a Sink or a Collector",
              kind_names.at(kind));
    if ((opens && !is_first) || (closes && !is_last))
        raise(CTRL_ERROR_INVALID, "a {} can only come {}", kind_names.at(kind),
              opens ? "first" : "last");
}

void take_types(Operator &op, const CtrlOperator &given, const Operator *sender) {
    const CtrlType &in = given.in.name || sender ? given.in : given.out;
    op.in = in.name || !sender ? type_of(in, "its input") : sender->out;
    op.out = given.out.name ? type_of(given.out, "its output") : op.in;
    if (sender && !same(sender->out, op.in))
        raise(CTRL_ERROR_INVALID, "it takes tuples of {}, but '{}' sends {}", op.in.name,
              sender->name, sender->out.name);
    if (op.kind == CTRL_GENERATOR)
        op.in = op.out;
    const bool converts = !same(op.in, op.out);
    if (converts && (op.kind == CTRL_FILTER || op.kind == CTRL_COLLECTOR))
        raise(CTRL_ERROR_INVALID, "a {} cannot turn {} into {}: add a Map", kind_names.at(op.kind),
              op.in.name, op.out.name);
    const bool may_be_bare = op.kind == CTRL_SOURCE || op.kind >= CTRL_SINK;
    if (op.compute.empty() && (converts || !may_be_bare))
        raise(CTRL_ERROR_INVALID, "it has no compute phase");
}

// Runs `check`, and blames its errors on an operator.
template <class Check>
void blaming(const CtrlOperator &op, int number, const Check &check) {
    try {
        check();
    } catch (const Error &) {
        const std::string place = op.site.file ? fmt::format(" ({})", to_string(op.site)) : "";
        throw current_error(op.name ? fmt::format("operator '{}'{}", op.name, place)
                                    : fmt::format("operator {}{}", number, place),
                            CTRL_ERROR_INVALID);
    }
}

} // namespace

Pipeline::Pipeline(const CtrlPipeline &given, bool on_cores)
    : name(identifier(given.name, "its name")), on_cores_(on_cores) {
    if (!given.operators || given.operator_count < 1)
        raise(CTRL_ERROR_INVALID, "it has no source: begin with a Source or a Generator");
    within(given.operator_count, 0, CTRL_MAX_OPERATORS, "the number of its operators");
    for (int i = 0; i < given.operator_count; i++)
        blaming(given.operators[i], i,
                [&] { add(given.operators[i], i + 1 == given.operator_count); });
    derive();
    list_entries();
    declarations = declarations_for(operators, given);
}

void Pipeline::add(const CtrlOperator &given, bool is_last) {
    Operator op;
    op.number = static_cast<int>(operators.size());
    op.name = identifier(given.name, "its name");
    if (std::ranges::count(operators, op.name, &Operator::name) > 0)
        raise(CTRL_ERROR_INVALID, "an earlier operator has that name");
    const auto is_past = [](const auto &member, unsigned most) {
        unsigned number = 0; // C lets an enum hold any int
        std::memcpy(&number, &member, sizeof number);
        return number > most;
    };
    if (is_past(given.kind, CTRL_COLLECTOR) || is_past(given.dispatch, CTRL_BROADCAST) ||
        is_past(given.gather, CTRL_GATHER_NON_BLOCKING))
        raise(CTRL_ERROR_INVALID, "its kind, dispatch or gather is none of those that exist");
    op.kind = given.kind;
    op.dispatch = is_last ? CTRL_FORWARD : given.dispatch;
    op.gather = given.gather;
    check_place(op.kind, operators.empty(), is_last);

    op.site = given.site.file ? ctrl_lasting_site(given.site.file, given.site.line) : CtrlSite{};
    op.compute = text_of(given.compute);
    op.begin = text_of(given.begin);
    op.end = text_of(given.end);
    op.key = text_of(given.key);
    take_types(op, given, operators.empty() ? nullptr : &operators.back());
    op.replicas = within(given.replicas, 1, op.kind == CTRL_SOURCE ? most_sources : most_replicas,
                         "the number of its replicas");
    op.depth = within(given.depth, 256, most_depth, "its depth");
    if (!op.emits() && given.fanout > 1)
        raise(CTRL_ERROR_INVALID, "only a FlatMap or a Window has a fanout");
    op.fanout = within(given.fanout, op.kind == CTRL_FLAT_MAP ? 0 : 1,
                       static_cast<std::int64_t>(most_emitted_bytes / op.out.size),
                       "its fanout, the most tuples that one phase emits,");
    if (operators.empty() && !op.key.empty())
        raise(CTRL_ERROR_INVALID, "a key belongs to the operator that receives by it");

    op.keys = given.keys;
    add_states(op, given);
    if (op.kind == CTRL_WINDOW)
        add_window(op, given.window);
    if (!operators.empty())
        join(operators.back(), op);
    operators.push_back(std::move(op));
    if (spread() > most_spread)
        raise(CTRL_ERROR_INVALID, "one tuple can have become {} after it, and the limit is {}",
              spread(), most_spread);
}

void Pipeline::join(Operator &sender, Operator &receiver) const {
    if (sender.dispatch == CTRL_DISPATCH_AUTO)
        sender.dispatch = receiver.key.empty() ? CTRL_ROUND_ROBIN : CTRL_KEY_BY;
    if (sender.dispatch == CTRL_FORWARD && receiver.replicas > 1)
        raise(CTRL_ERROR_INVALID,
              "it has {} replicas, and '{}' dispatches by Forward, which goes to one: use "
              "RoundRobin, KeyBy or Broadcast",
              receiver.replicas, sender.name);
    if (sender.dispatch == CTRL_KEY_BY && receiver.key.empty())
        raise(CTRL_ERROR_INVALID, "'{}' dispatches to it by KeyBy, and it has no key: give it one",
              sender.name);
    if (receiver.replicas == 1)
        sender.dispatch = CTRL_FORWARD;
    if (receiver.keyed && sender.dispatch != CTRL_FORWARD && sender.dispatch != CTRL_KEY_BY)
        raise(CTRL_ERROR_INVALID,
              "it keeps a window or state for each key, so '{}' must dispatch to its {} replicas "
              "by KeyBy",
              sender.name, receiver.replicas);
    if (sender.dispatch == CTRL_BROADCAST)
        sender.copies = receiver.replicas;
}

void Pipeline::add_states(Operator &op, const CtrlOperator &given) {
    if (given.state_count < 0 || given.state_count > CTRL_MAX_STATES)
        raise(CTRL_ERROR_INVALID, "it has {} states, and the limit is {}", given.state_count,
              CTRL_MAX_STATES);
    const std::span states(given.states, given.state_count);
    op.keyed = op.kind == CTRL_WINDOW ||
               std::ranges::count(states, CTRL_STATE_KEYED, &CtrlState::kind) > 0;
    if (op.keyed && op.key.empty())
        raise(CTRL_ERROR_INVALID, "it keeps a window or state for each key, and has no key");
    if (op.keyed)
        within(op.keys, 0, most_keys, "the number of its keys");

    for (const CtrlState &state : states) {
        const std::string state_name = identifier(state.name, "the name of a state");
        if (std::ranges::count(op.states, state_name, &State::name) > 0 || state_name == "in" ||
            state_name == "out" || state_name == "replica" ||
            (state_name == "key" && !op.key.empty()) ||
            (state_name == "count" && op.kind == CTRL_WINDOW) ||
            (state_name == "index" && op.kind == CTRL_GENERATOR) || state_name.starts_with("ctrl_"))
            raise(CTRL_ERROR_INVALID, "its phases have another '{}': rename that state",
                  state_name);
        if (static_cast<unsigned>(state.kind) > CTRL_STATE_KEYED)
            raise(CTRL_ERROR_INVALID, "its state '{}' is of no kind that exists", state_name);
        const std::string what = fmt::format("its state '{}'", state_name);
        op.states.push_back(
            place(state_name, state.kind, type_of(state.type, what.c_str()),
                  within(state.count, 1, most_keys, ("the count of " + what).c_str()), op));
        op.serial |= state.kind != CTRL_STATE_KEYED && state.kind != CTRL_STATE_CONSTANT;
    }
}

void Pipeline::add_window(Operator &op, const CtrlWindow &given) {
    op.size = within(given.size, 0, most_values, "the size of its window");
    op.slide = within(given.slide, op.size, most_values, "the slide of its window");
    op.value = given.value ? given.value : "in";
    op.value_type = given.value ? type_of(given.type, "the value of its window") : op.in;
    if (op.value_type.type_class == CTRL_CLASS_OPAQUE && mentions(op.compute, "ctrl_window_sum"))
        raise(CTRL_ERROR_INVALID, "ctrl_window_sum needs a window of numbers, and this holds {}",
              op.value_type.name);
    const bool is_real = op.value_type.type_class == CTRL_CLASS_REAL;
    op.tallies = on_cores_ && op.slide == 1 && mentions(op.compute, "ctrl_window_sum") &&
                 (!is_real || op.value_type.size == sizeof(float));
    const Type seen = op.tallies ? Type{"CtrlTally", CTRL_CLASS_OPAQUE, 32, 8}
                                 : Type{"uint64_t", CTRL_CLASS_UNSIGNED, 8, 8};
    op.window_states = {place("ctrl_rings", CTRL_STATE_KEYED, op.value_type, op.size, op),
                        place("ctrl_seen", CTRL_STATE_KEYED, seen, 1, op)};
    if (op.slide > 1)
        op.window_states.push_back(place("ctrl_newest", CTRL_STATE_KEYED, op.in, 1, op));
}

// Replicas run on different cores, so they share no cache line.
State Pipeline::place(std::string state_name, CtrlStateKind kind, Type type, std::int64_t count,
                      const Operator &op) {
    const std::size_t bytes = type.size * count;
    State state{std::move(state_name), kind, std::move(type), count, 1, state_bytes, bytes};
    if (state.per_replica()) {
        state.copies = op.replicas;
        state.stride = round_up(bytes, line_bytes);
    } else if (kind == CTRL_STATE_KEYED) {
        state.copies = op.keys;
    }
    if (state.stride > (most_state_bytes - state_bytes) / state.copies)
        raise(CTRL_ERROR_INVALID, "it takes the pipeline's state past the limit of {}",
              byte_size(most_state_bytes));
    state_bytes += round_up(state.stride * state.copies, 2 * line_bytes);
    return state;
}

// What an operator must keep to depends on those after it.
void Pipeline::derive() {
    const Operator *next = nullptr;
    for (auto op = operators.rbegin(); op != operators.rend(); next = &*op++) {
        op->serial |= !op->begin.empty() || !op->end.empty();
        op->ordered = op->gather == CTRL_GATHER_BLOCKING;
        if (next) {
            op->ordered = next->gather == CTRL_GATHER_BLOCKING || next->ordered;
            // Each of several senders has a turn of its own to keep.
            op->serial |=
                op->dispatch == CTRL_ROUND_ROBIN && next->sees_replica && op->replicas > 1;
        }
        op->sees_replica = op->serial || mentions(op->compute, "replica");
        if (op->dispatch == CTRL_ROUND_ROBIN) {
            op->turns = state_bytes;
            state_bytes += round_up(op->replicas * sizeof(std::uint32_t), 2 * line_bytes);
        }
    }
}

void Pipeline::list_entries() {
    for (const Operator &op : operators)
        if (!op.begin.empty())
            entries.push_back({Phase::begin, op.number, op.replicas});
    data_entry = static_cast<int>(entries.size());
    entries.push_back({Phase::data, 0, 0});
    for (const Operator &op : operators) {
        if (op.slide > 1)
            entries.push_back({Phase::last_windows, op.number, op.keys});
        if (!op.end.empty())
            entries.push_back({Phase::end, op.number, op.replicas});
    }
}

const State &Pipeline::state(const char *op, const char *state_name) const {
    const auto owner = std::ranges::find(operators, text_of(op), &Operator::name);
    if (owner == operators.end())
        raise(CTRL_ERROR_INVALID, "it has no operator '{}'", text_of(op));
    const auto found = std::ranges::find(owner->states, text_of(state_name), &State::name);
    if (found == owner->states.end())
        raise(CTRL_ERROR_INVALID, "operator '{}' has no state '{}'", op, text_of(state_name));
    return *found;
}

std::int64_t Pipeline::spread(int begin, int end) const {
    std::int64_t product = 1;
    for (int i = begin; i < end; i++)
        product *= operators[i].spread();
    return product;
}

std::int64_t Pipeline::batch_size(std::int64_t wanted, std::int64_t usual) const {
    constexpr std::int64_t usual_bytes = 64 << 20;
    for (const Operator &op : operators) {
        const auto bytes = static_cast<std::int64_t>(std::max(op.in.size, op.out.size));
        usual = std::clamp<std::int64_t>(usual_bytes / bytes / spread(0, op.number + 1), 1, usual);
    }
    return within(wanted, usual, most_in_flight / spread(), "its batch");
}

} // namespace ctrl::streams
