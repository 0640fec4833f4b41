// A task on its way into the graph.
#pragma once

#include "runtime/call.hpp"

namespace ctrl {

// Checks the tiles of an argument block, and replaces `operands` by them.
void gather_operands(const CtrlPrototype &prototype, const void *arguments,
                     std::vector<TaskOperand> &operands);

// Whether two operands overlap while one is written.
inline bool conflict(const TaskOperand &a, const TaskOperand &b) {
    return a.slot == b.slot && &a.parameter != &b.parameter && (a.write || b.write) &&
           overlap(a.box(), b.box());
}

class Task {
  public:
    Task(Call &call, const CtrlPrototype &prototype, const Routine &routine, Device &device,
         std::vector<TaskOperand> &operands)
        : call_(call), prototype_(prototype), routine_(routine), device_(device),
          operands_(operands) {}

    // Finds or makes the operands' images: all that can fail.
    void bind();

    // Adds the transfers that bring the operands to their images.
    void fetch(bool may_rename = true);

    // Adds the request, whose predecessors are left in `runtime.found`.
    Request &record(const Ctrl_Thread &threads, const void *arguments);

    // For a kernel that has just been recorded.
    Executor &choose_lane(Request &request);

  private:
    // The usual case, in which `prepare` would do nothing.
    [[nodiscard]] bool in_place(const TaskOperand &operand) const {
        Storage &storage = operand.storage();
        return !routine_.built_in && (operand.image->device || operand.image == &storage.home()) &&
               storage.coherence.settled(operand.image->memory, operand.write);
    }
    bool prepare(const TaskOperand &operand, bool may_rename);
    [[nodiscard]] bool distinct() const;

    Call &call_;
    const CtrlPrototype &prototype_;
    const Routine &routine_;
    Device &device_;
    std::vector<TaskOperand> &operands_;
};

} // namespace ctrl
