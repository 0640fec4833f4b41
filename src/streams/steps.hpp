// A pipeline on a CPU or a GPU: the steps that take a batch through it. Each step is a C function
// of one unit of work. Its units run in any order or at once, and a step begins when the one before
// it has ended.
//
// The operators are fused into stages. A stage begins at each operator that keeps state, or that
// must know its replica, and takes its tuples from an array. If it may drop tuples, each unit
// writes to a place of its own, and a prefix sum and a copy then close the gaps.
#pragma once

#include "streams/operator_source.hpp"

namespace ctrl::streams {

// The parameters of each step's function, after `unit`, `member` and `counters`. The report holds a
// fault, after which no step may run, and then the number of tuples that have reached the output.
inline constexpr const char *batch_parameters =
    "uint64_t ctrl_first, uint64_t ctrl_seed, uint32_t ctrl_tuples, uint32_t ctrl_inlet, "
    "const uint8_t *ctrl_input, uint8_t *ctrl_output, uint64_t *ctrl_report, uint8_t *ctrl_work, "
    "uint8_t *ctrl_state";
inline constexpr const char *batch_arguments =
    "ctrl_first, ctrl_seed, ctrl_tuples, ctrl_inlet, "
    "ctrl_input, ctrl_output, ctrl_report, ctrl_work, ctrl_state";

struct Machine {
    int workers = 0; // a few cores that compile C; or 0, for many threads
    int team = 1;    // of threads that work in step, as a CUDA warp does

    // Of the key that one pass of a sort takes. Each team has a counter for each value.
    [[nodiscard]] int digit_bits() const { return team > 1 ? 9 : 6; }
};

// A number that grows with the tuples that a stage is given, and is at least 1.
struct Extent {
    static constexpr std::int64_t whole = std::int64_t{1} << 31;

    std::int64_t chunk = 1, times = 1, per = 1;

    [[nodiscard]] std::int64_t of(std::int64_t count) const {
        return ((count / chunk + 1) * times - 1) / per + 1;
    }
    [[nodiscard]] std::string text(const std::string &count) const;
};

struct Step {
    Extent units;
    int width = 1;      // threads that share a unit
    bool light = false; // its units take a moment each, however many tuples there are
    int counter = -1;   // which of the work's first uint32_t counts its tuples; -1 for the batch
    int op = 0;         // its stage's first
    int next = -1;      // -1 after a batch's last
};

struct Program {
    // The operators, and for each step ctrl_step_N(unit, member, counters, batch parameters).
    std::string source;
    std::vector<Step> steps;
    std::vector<int> first_steps; // for each of the pipeline's entries
    std::size_t work_bytes = 0;

    // The C expression of a step's units.
    [[nodiscard]] static std::string units_text(const Step &step);
};

Program write_steps(const Pipeline &pipeline, const Machine &machine, std::int64_t batch);

} // namespace ctrl::streams
