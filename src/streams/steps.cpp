#include "streams/steps.hpp"

#include "streams/step_writer.hpp"

#include <fmt/core.h>

namespace ctrl::streams {
namespace {

struct Stage {
    int begin, end;     // its operators
    std::string target; // the array of its output
    int first_step = -1;
};

class ProgramWriter {
  public:
    ProgramWriter(const Pipeline &pipeline, const Machine &machine, std::int64_t batch)
        : pipeline_(pipeline), operators_(pipeline.operators), batch_(batch),
          writer_(pipeline, machine, program_) {
        for (const Operator &op : operators_) {
            if (stages_.empty() || op.keyed || op.sees_replica)
                stages_.push_back({op.number, op.number, ""});
            stages_.back().end++;
        }
        // A Source that does nothing leaves the batch itself to the next stage.
        const Operator &source = pipeline.first();
        if (stages_.size() > 1 && stages_[0].end == 1 && source.compute.empty() && !source.serial &&
            source.copies == 1)
            stages_.erase(stages_.begin());
    }

    Program write() && {
        const Machine &machine = writer_.machine;
        program_.source =
            operator_source(pipeline_, machine.workers > 0 ? Dialect::host : Dialect::portable) +
            team_functions(machine);
        writer_.room("uint32_t", 4, CTRL_MAX_OPERATORS);
        for (Stage &stage : stages_) {
            program_.source += rest_of(stage);
            stage.target = is_last(stage) ? fmt::format("(({} *)ctrl_output)", element(stage))
                                          : writer_.room(element(stage), element_size(stage),
                                                         batch_ * pipeline_.spread(0, stage.end));
        }
        lasting_work_ = writer_.work_used;

        for (auto stage = stages_.rbegin(); stage != stages_.rend(); ++stage)
            stage->first_step = write_way(*stage, Phase::data);
        for (const Entry &entry : pipeline_.entries)
            program_.first_steps.push_back(
                entry.phase == Phase::data
                    ? stages_.front().first_step
                    : write_way(*std::ranges::find(stages_, entry.op, &Stage::begin), entry.phase));
        return std::move(program_);
    }

  private:
    [[nodiscard]] bool is_last(const Stage &stage) const { return &stage == &stages_.back(); }

    // Its replicas each keep a turn, so its tuples carry the replica that they go to.
    [[nodiscard]] bool deals(const Operator &op) const {
        return op.dispatch == CTRL_ROUND_ROBIN && op.replicas > 1 &&
               operators_[op.number + 1].sees_replica;
    }

    [[nodiscard]] std::string element(const Stage &stage) const {
        const Operator &op = operators_[stage.end - 1];
        return deals(op) ? "CtrlDealt_" + op.name : words_of(op)("$out");
    }

    [[nodiscard]] std::size_t element_size(const Stage &stage) const {
        const Operator &op = operators_[stage.end - 1];
        if (op.kind == CTRL_COLLECTOR)
            return 0;
        return deals(op) ? op.out.size + std::max<std::size_t>(op.out.alignment, 8) : op.out.size;
    }

    static std::string state_of(const Operator &op) {
        return state_arguments(
            op, [&](const State &state) { return address_of(op, state, "replica"); });
    }

    // ctrl_HEAD_rest takes the first operator's output through the others, and returns what is
    // left.
    [[nodiscard]] std::string rest_of(const Stage &stage) const {
        const Operator &last = operators_[stage.end - 1];
        const Words words = words_of(last).with(
            {{"element", element(stage)}, {"k", last.number}, {"turns", last.turns}});
        std::string text, body = words("to[made++] = outs$k[i$k];\n");
        if (last.kind == CTRL_COLLECTOR) {
            body = "made++;\n";
        } else if (deals(last)) {
            text = words("typedef struct { $out tuple; uint32_t replica; } $element;\n");
            body = words.with({{"next", operators_[stage.end].replicas}})(
                R"(uint32_t *turn = (uint32_t *)(ctrl_state + $turns) + replica;
        to[made].tuple = outs$k[i$k];
        to[made++].replica = *turn;
        *turn = (*turn + 1) % $next;
)");
        }
        for (int k = stage.end - 1; k >= stage.begin; k--) {
            const Operator &op = operators_[k];
            const Words own = words_of(op).with({{"k", k},
                                                 {"before", k - 1},
                                                 {"copies", op.copies},
                                                 {"body", body},
                                                 {"state", state_of(op)}});
            body = own(R"(for (uint32_t i$k = 0; i$k < made$k; i$k++)
    for (uint32_t copy$k = 0; copy$k < $copies; copy$k++) {
        $body    }
)");
            if (k > stage.begin)
                body.insert(0, own(R"($out outs$k[$fanout];
    const uint32_t made$k = $op_apply(outs$before[i$before], outs$k, fault, 0$state);
    )"));
        }
        return text +
               words_of(operators_[stage.begin])
                   .with({{"element", element(stage)}, {"k", stage.begin}, {"body", body}})(R"(
CTRL_INLINE uint32_t $op_rest($out *outs$k, uint32_t made$k, $element *to, uint64_t *fault, uint32_t replica, uint8_t *ctrl_state) {
    uint32_t made = 0;
    $body    return made;
}
)");
    }

    // $tuple and $route.
    [[nodiscard]] Words with_input(const Stage &stage, const Words &words) const {
        const Operator &head = operators_[stage.begin];
        if (head.kind == CTRL_GENERATOR)
            return words.with({{"tuple", "ctrl_first + i, ctrl_seed"},
                               {"route", words("(uint32_t)((ctrl_first + i) % $replicas)")}});
        const std::string item = &stage == &stages_.front() ? words("((const $in *)ctrl_input)[i]")
                                                            : (&stage - 1)->target + "[i]";
        const Words plain = words.with({{"item", item}, {"tuple", item}});
        if (head.kind == CTRL_SOURCE)
            return plain.with({{"route", "ctrl_inlet"}});
        const Operator &sender = operators_[stage.begin - 1];
        if (deals(sender))
            return plain.with({{"tuple", item + ".tuple"}, {"route", item + ".replica"}});
        const Words own = plain.with({{"turns", sender.turns}});
        return own.with({{"route", own(sender.dispatch == CTRL_KEY_BY
                                           ? "(uint32_t)($op_key($tuple) % $replicas)"
                                       : sender.dispatch == CTRL_ROUND_ROBIN
                                           ? "(*(uint32_t *)(ctrl_state + $turns) + i) % $replicas"
                                           : "i % $replicas")}});
    }

    void enter(const Stage &stage, Phase phase) {
        const Operator &head = operators_[stage.begin];
        const bool takes_batch = phase != Phase::data || &stage == &stages_.front();
        writer_.head = &head;
        writer_.counter = takes_batch ? -1 : stage.begin;
        writer_.capacity = batch_ * (takes_batch ? 1 : pipeline_.spread(0, stage.begin));
        writer_.spread = pipeline_.spread(stage.begin, stage.end);
        writer_.exact = phase == Phase::data &&
                        std::none_of(&head, &operators_[stage.end - 1] + 1, [](const Operator &op) {
                            return op.emits() || op.kind == CTRL_FILTER;
                        });
        writer_.element_size = element_size(stage);
        writer_.work_used = lasting_work_;
        writer_.words = with_input(
            stage, words_of(head).with(
                       {{"state", state_of(head)},
                        {"element", element(stage)},
                        {"target", stage.target},
                        {"total", is_last(stage)
                                      ? "ctrl_report[1]"
                                      : fmt::format("((uint32_t *)ctrl_work)[{}]", stage.end)}}));
    }

    // Returns its first step.
    int write_way(const Stage &stage, Phase phase) {
        const int first = static_cast<int>(program_.steps.size());
        enter(stage, phase);
        const Operator &head = *writer_.head;
        const bool emits = phase == Phase::data || (phase != Phase::begin && head.emits());
        if (phase == Phase::data)
            write_data();
        else if (phase == Phase::last_windows)
            write_runs(writer_.words("\n        const uint32_t key = (uint32_t)ctrl_first + i, "
                                     "replica = key % $replicas;") +
                           writer_.passing_on(writer_.words("$op_last(outs, &fault, key$state)")),
                       head.serial);
        else
            write_phase(phase == Phase::begin ? "begin" : "end", emits);
        program_.steps.back().next = emits && !is_last(stage) ? (&stage + 1)->first_step : -1;
        return first;
    }

    // Each unit takes a run of the tuples, or one unit all.
    void write_runs(const std::string &take, bool one_unit) {
        writer_.add_runs(take, one_unit ? Extent::whole : writer_.machine.workers > 0 ? 4096 : 1);
    }

    void write_phase(const char *name, bool emits) {
        const Words words = writer_.words.with({{"phase", name}});
        const std::string call = words("$op_$phase(outs, &fault, replica$state)");
        if (emits)
            return write_runs("\n        const uint32_t replica = (uint32_t)ctrl_first + i;" +
                                  writer_.passing_on(call),
                              false);
        writer_.add(words.with({{"call", call}})(R"(
    const uint32_t replica = (uint32_t)ctrl_first + unit;
    $out outs[$fanout];
    uint64_t fault = 0;
    if (unit < count)
        $call;
    else
        ctrl_report[1] = 0;
    if (fault != 0)
        ctrl_report[0] = fault;
)"),
                    {});
    }

    void write_data() {
        const Operator &head = *writer_.head;
        const Operator *sender = head.number > 0 ? &operators_[head.number - 1] : nullptr;
        const std::int64_t lanes = head.kind == CTRL_SOURCE ? 1
                                   : head.serial            ? head.replicas
                                                            : head.keys;
        Words &words = writer_.words;
        if (!head.serial && !head.keyed) {
            write_runs(writer_.taking(), false);
        } else if (lanes == 1 && head.serial) {
            write_runs(writer_.taking(), true);
        } else {
            // A key that is out of range is some lane's, whose operator then reports it.
            words = words.with(
                {{"anylane", words(head.serial ? "$route" : "(uint32_t)$op_key($tuple)")},
                 {"lane",
                  words(head.serial
                            ? "$route"
                            : "($op_key($tuple) < $keys ? (uint32_t)$op_key($tuple) : 0)")}});
            if (writer_.machine.workers > 0)
                write_lanes_for_cores(writer_, lanes);
            else
                write_lanes_for_threads(
                    writer_, lanes,
                    head.serial &&
                        (!sender || (sender->dispatch != CTRL_KEY_BY && !deals(*sender))));
        }
        if (sender && sender->dispatch == CTRL_ROUND_ROBIN && !deals(*sender))
            writer_.add(words("\n    uint32_t *turn = (uint32_t *)(ctrl_state + $turns);\n"
                              "    *turn = (*turn + count) % $replicas;\n"),
                        {Extent::whole});
    }

    const Pipeline &pipeline_;
    const std::vector<Operator> &operators_;
    std::int64_t batch_;
    Program program_;
    StepWriter writer_;
    std::vector<Stage> stages_;
    std::size_t lasting_work_ = 0;
};

} // namespace

Program write_steps(const Pipeline &pipeline, const Machine &machine, std::int64_t batch) {
    return ProgramWriter(pipeline, machine, batch).write();
}

} // namespace ctrl::streams
