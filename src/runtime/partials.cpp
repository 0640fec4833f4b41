#include "runtime/partials.hpp"

#include "cpu/accumulator.hpp"
#include "runtime/task.hpp"

namespace ctrl {
namespace {

struct Combination {
    CtrlTile partials, result;
    const CtrlParameter *reduction;
};

void fold_partials(const void *block, const CtrlBlock *) {
    const Combination &arguments = *static_cast<const Combination *>(block);
    const Accumulator accumulator(*arguments.reduction);
    const auto count = static_cast<std::size_t>(arguments.partials.view.card[0]);
    std::vector<std::byte> values((count + 1) * accumulator.size);
    accumulator.clear(values.data(), 1);
    std::memcpy(values.data(), arguments.partials.data, count * accumulator.size);
    accumulator.fold(values.data(), std::max<std::size_t>(count, 1));
    std::memcpy(arguments.result.data, values.data(), accumulator.size);
}

constexpr std::array combination_parameters{
    CtrlParameter{"partials", CTRL_ROLE_IN, offsetof(Combination, partials), {}},
    CtrlParameter{"result", CTRL_ROLE_OUT, offsetof(Combination, result), {}},
};

} // namespace

void combine_partials(Call &call, const CtrlParameter &reduction, const CtrlTile &partials,
                      const CtrlTile &result) {
    Device &cpu = call.runtime.registry.cpu();
    static const BuiltIn combine("combine", combination_parameters, sizeof(Combination),
                                 fold_partials, cpu);
    const Combination arguments{partials, result, &reduction};
    std::vector<TaskOperand> operands;
    gather_operands(combine.prototype, &arguments, operands);
    Task task(call, combine.prototype, combine.routine, cpu, operands);
    task.bind();
    task.fetch(false);
    call.submit(task.record(Ctrl_Threads(1), &arguments), call.runtime.workers);
}

} // namespace ctrl
