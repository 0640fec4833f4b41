// What the writers of steps share: the program so far, its memory, and the stage in hand.
#pragma once

#include "streams/steps.hpp"

namespace ctrl::streams {

// Where the units of a stage write, and how the host or the next stage then finds their tuples.
struct Outlet {
    Words words; // $to, the array; $place, a unit's first element; $close, which records its `made`
    std::function<void()> finish; // adds the steps that follow
};

// One way through one stage: its data, or what a phase of its first operator emits.
class StepWriter {
  public:
    StepWriter(const Pipeline &pipeline, const Machine &machine, Program &program)
        : pipeline(pipeline), machine(machine), program_(program) {}

    // Adds a step. Its body sees `unit`, `member`, `counters`, and the stage's tuples: `count`.
    void add(const std::string &body, Extent units, int width = 1, bool light = false);

    // A pointer to new room in the work, which lasts until the stage's end.
    std::string room(const std::string &type, std::size_t size, std::int64_t count);

    // Adds the steps that sum `length` numbers and store the total. Returns the name of a function
    // (ctrl_work, i) that gives the sum of those before the i-th.
    std::string prefix_sums(const std::string &numbers, Extent length, const std::string &total);

    // For units that each take `tuples` tuples. With `in_order` those are the next in the output,
    // and all but the last unit's are all there.
    Outlet outlet(Extent units, std::int64_t tuples, bool in_order);

    // Adds the steps whose units each run `take` for `chunk` tuples in a row.
    void add_runs(const std::string &take, std::int64_t chunk);

    // The statements that run `call`, which fills `outs`, and the rest of the stage after it. They
    // write from `to + made` on, and raise `made`. The variable `replica` must be set.
    [[nodiscard]] std::string passing_on(const std::string &call) const;

    // The same for the stage's i-th tuple, in the next step that is added. `address` may put a
    // state elsewhere than usual, where it does not return "". On a core, one that is not a
    // replica's is then held_NAME.
    std::string taking(const std::function<std::string(const State &)> &address = {});

    const Pipeline &pipeline;
    const Machine &machine;

    // The stage in hand.
    const Operator *head = nullptr;
    std::int64_t capacity = 0; // the most tuples that it is given
    std::int64_t spread = 1;   // the most that it makes of each
    bool exact = false;        // it always makes that many
    int counter = -1;
    std::size_t element_size = 0; // of its output
    std::size_t work_used = 0;
    // Those of words_of(*head); $tuple, its i-th tuple; $item, the element that holds it; $route,
    // its replica; $state, that `replica`'s; $element, $target and $total: the output's type, array
    // and count.
    Words words{};

  private:
    Program &program_;
    std::string preamble_; // of the next step
    int sums_ = 0;
};

// Each adds the steps for the data of a stage whose first operator has several lanes: keys or
// replicas, which may run at once but must each keep their order. $lane is the i-th tuple's, and
// $anylane the same but for a key that is out of range.
void write_lanes_for_cores(StepWriter &writer, std::int64_t lanes);
void write_lanes_for_threads(StepWriter &writer, std::int64_t lanes, bool by_position);

// What the steps of many threads call, for teams of the machine's size.
std::string team_functions(const Machine &machine);

} // namespace ctrl::streams
