// The steps of a pipeline as kernels for many threads. Steps share a kernel, since each costs a
// compilation.
#pragma once

#include "streams/steps.hpp"

namespace ctrl::streams {

inline constexpr int step_group = 256; // threads

// For the device of this name.
Machine thread_machine(const std::string &device);

// For the steps of one width, so that the rest do not take the memory and registers that teams
// need. A launch runs the step `ctrl_step`, and may have more threads than that needs.
const CtrlPrototype &step_kernel(const Pipeline &pipeline, const Machine &machine,
                                 const Program &program, int width);

// What the host and a resident kernel share, in 64-bit words. A batch's order lies at
// orders + order_words * (its number modulo the slots).
struct RingLayout {
    static constexpr int posted = 0, finished = 16, leavings = 32, orders = 48;
    // An order: the host writes the first part, and the kernel the second.
    static constexpr int step = 0, first = 1, count = 2, inlet = 3, slot = 4, input_words = 5;
    static constexpr int fault = 16, delivered = 17, order_words = 32;

    std::size_t slots, slot_input_words, slot_output_words;

    [[nodiscard]] std::size_t inputs() const { return orders + order_words * slots; }
    [[nodiscard]] std::size_t outputs() const { return inputs() + slot_input_words * slots; }
    [[nodiscard]] std::size_t words() const { return outputs() + slot_output_words * slots; }
};

// One work-group takes each batch that is posted at the address `ctrl_extra` through all its steps.
// It leaves when it has looked `ctrl_tuples` times in vain, or has done many batches, since a
// driver may wait for every kernel before it does something else. The tuples pass through
// `output_tile`.
const CtrlPrototype &resident_kernel(const Pipeline &pipeline, const Machine &machine,
                                     const Program &program, const RingLayout &layout, int group);

} // namespace ctrl::streams
