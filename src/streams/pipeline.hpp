// A pipeline that has been checked, with its defaults filled in and its state laid out. It knows no
// device.
//
// Its meaning is a serial run, which takes each tuple through all the operators before the next.
// A device may depart from that order only where no later operator's gather is blocking.
#pragma once

#include <ctrl/stream.h>

#include <algorithm>
#include <string>
#include <vector>

namespace ctrl::streams {

struct Type {
    std::string name;
    CtrlTypeClass type_class = CTRL_CLASS_OPAQUE;
    std::size_t size = 0, alignment = 1;
};

// All state lies in one block of bytes, with the same layout on every device.
struct State {
    std::string name;
    CtrlStateKind kind;
    Type type;
    std::int64_t count;
    std::int64_t copies; // one for each replica or key, or one in all
    std::size_t offset, stride;

    [[nodiscard]] bool per_replica() const { return kind <= CTRL_STATE_GLOBAL; }
};

struct Operator {
    int number = 0;
    std::string name;
    CtrlOperatorKind kind = CTRL_MAP;
    CtrlSite site{};
    Type in, out;
    std::string compute, begin, end, key;
    int replicas = 1, depth = 0, fanout = 1;
    CtrlDispatch dispatch = CTRL_FORWARD;
    CtrlGather gather = CTRL_GATHER_BLOCKING;
    std::int64_t keys = 0;
    std::vector<State> states; // the user's

    int size = 0, slide = 0; // of a window
    std::string value;
    Type value_type;
    // A window's own state, for each key: its values, how many tuples it has seen, and if it slides
    // by more than one, the newest of them.
    std::vector<State> window_states;
    // It keeps a running sum too, in a CtrlTally that takes the place of the number seen.
    bool tallies = false;

    bool keyed = false;        // it keeps something for each key
    bool serial = false;       // each replica must take its tuples one at a time
    bool sees_replica = false; // it matters which replica gets a tuple
    bool ordered = false;      // a later gather needs its output in the order of a serial run
    int copies = 1;            // of each tuple that it sends
    std::size_t turns = 0;     // in the state: whose turn it is, for each of its replicas

    [[nodiscard]] bool emits() const { return kind == CTRL_FLAT_MAP || kind == CTRL_WINDOW; }
    // Then a window's result depends on its values alone, and not on the windows before it.
    [[nodiscard]] bool keeps_only_windows() const {
        return kind == CTRL_WINDOW &&
               std::ranges::all_of(
                   states, [](const State &state) { return state.kind == CTRL_STATE_CONSTANT; }) &&
               !serial;
    }
    // The most tuples that the next operator gets for one of this one's.
    [[nodiscard]] std::int64_t spread() const { return std::int64_t{fanout} * copies; }
};

// What a batch does. The data enter at the first operator. The other phases run for a range of one
// operator's replicas or keys, and what they emit goes on like data.
enum class Phase { data, begin, last_windows, end };

struct Entry {
    Phase phase;
    int op;
    std::int64_t count; // of its replicas or keys
};

// Throws CTRL_ERROR_INVALID, naming the operator at fault.
class Pipeline {
  public:
    // With `on_cores`, it is for the CPU, which takes each key's tuples one after another.
    Pipeline(const CtrlPipeline &given, bool on_cores);

    [[nodiscard]] const Operator &first() const { return operators.front(); }
    [[nodiscard]] const Operator &last() const { return operators.back(); }
    [[nodiscard]] bool generates() const { return first().kind == CTRL_GENERATOR; }
    [[nodiscard]] const State &state(const char *op, const char *state_name) const;

    // The most tuples that leave operator `end` - 1 for one that enters operator `begin`.
    [[nodiscard]] std::int64_t spread(int begin, int end) const;
    [[nodiscard]] std::int64_t spread() const { return spread(0, last().number + 1); }

    // `wanted` if it is not 0. Otherwise `usual`, or less if the tuples are large or multiply.
    [[nodiscard]] std::int64_t batch_size(std::int64_t wanted, std::int64_t usual) const;

    std::string name;
    std::vector<Operator> operators;
    std::string declarations; // C, with #line directives
    std::size_t state_bytes = 0;
    std::vector<Entry> entries; // the begin phases, the data, then the rest, in the order of a run
    int data_entry = 0;

  private:
    void add(const CtrlOperator &given, bool is_last);
    void join(Operator &sender, Operator &receiver) const;
    void add_states(Operator &op, const CtrlOperator &given);
    void add_window(Operator &op, const CtrlWindow &given);
    State place(std::string state_name, CtrlStateKind kind, Type type, std::int64_t count,
                const Operator &op);
    void derive();
    void list_entries();

    bool on_cores_;
};

inline std::size_t round_up(std::size_t number, std::size_t step) {
    return (number + step - 1) / step * step;
}

} // namespace ctrl::streams
