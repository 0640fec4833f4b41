#include "streams/channel_design.hpp"

#include "dynamic/c_compiler.hpp"
#include "opencl/translation.hpp"
#include "streams/engine.hpp"
#include "streams/operator_source.hpp"

#include <ctrl/dynamic.h>

#include <sstream>

namespace ctrl::streams {
namespace {

constexpr int most_kernels = 256;
// A larger state stays in the board's memory.
constexpr std::size_t most_private_bytes = 16 << 10, most_local_bytes = 64 << 10;

constexpr std::string_view next_kernel = "ctrl_next_kernel;", digest_mark = "CTRLDIGEST";

constexpr std::string_view kernel_head = R"(
// Replica $replica of '$name'.
CTRL_KERNEL($kernel, FPGA, PIPELINE(TASK),
            uint64_t ctrl_first, uint64_t ctrl_seed, uint64_t ctrl_extra, uint32_t ctrl_step,
            uint32_t ctrl_tuples, uint32_t ctrl_inlet, KTILE(uint8_t, input_tile),
            KTILE(uint8_t, output_tile), KTILE(uint64_t, report_tile), KTILE(uint8_t, work_tile),
            KTILE(uint8_t, state_tile)) {)";

constexpr std::string_view kernel_body = R"(
    uint8_t *ctrl_state = state_tile.data;
    const uint32_t replica = $replica;
    uint64_t fault = 0;$declare$load
    const uint32_t own = $own;
    uint32_t next = $start;
    for (;;) {
        $out outs[$fanout];
        uint32_t made = 0;
        uint64_t order = 0;
        if (next < own) {$work
            order = (uint64_t)next * $span;
            next += $stride;
        } else {$gather
        }
        for (uint32_t i = 0; i < made * $copies; i++) {$dispatch
        }
    }$finish$save
    if (fault != 0)
        report_tile.data[0] = fault;
)";

constexpr std::string_view gather_one = R"(
            const $received message = ctrl_receive($channel);
            if (!message.present)
                break;
            made = $op_apply(message.tuple, outs, &fault, replica$state);)";

constexpr std::string_view gather_any = R"(
            $received message;
            bool got = false;
            from = from + 1 == $senders ? 0 : from + 1;$reads
            if (!got)
                continue;
            if (!message.present) {
                if (++ended == $senders)
                    break;
                continue;
            }
            made = $op_apply(message.tuple, outs, &fault, replica$state);)";

constexpr std::string_view read_head = R"(
            if (!heads[$other].present && heads[$other].order != ~0UL) {
                bool got = false;
                const $received message = read_channel_nb_intel($channel, &got);
                if (got)
                    heads[$other] = message;
            })";

constexpr std::string_view gather_earliest = R"($reads
            uint32_t from = 0;
            for (uint32_t i = 1; i < $senders; i++)
                if (heads[i].order < heads[from].order || (heads[i].order == heads[from].order && heads[i].present))
                    from = i;
            order = heads[from].order;
            if (order == ~0UL)
                break;
            if (!heads[from].present) {$promise
                continue;
            }
            made = $op_apply(heads[from].tuple, outs, &fault, replica$state);
            heads[from].present = 0;
            heads[from].order += $span;)";

constexpr std::string_view promise_one = R"(
                if (told[$other] < mark.order && write_channel_nb_intel($channel, mark))
                    told[$other] = mark.order;)";

constexpr std::string_view dispatch_one = R"(
            $sent message;
            message.tuple = outs[i / $copies];
            message.present = 1;$place
            uint32_t to = $route;$send$turn)";

constexpr std::string_view send_when_room = R"(
            for (;;) {
                bool sent = false;$writes
                if (sent)
                    break;$promise$another
            })";

std::string channel_name(const Operator &sender, int from, int to) {
    return fmt::format("ctrl_link_{}_{}_to_{}", sender.name, from, to);
}

// Whether the messages that `op` sends carry their order: some later gather has to merge by it.
bool sends_order(const Pipeline &pipeline, const Operator &op) {
    return std::any_of(&op, &pipeline.last(),
                       [](const Operator &later) { return later.ordered && later.replicas > 1; });
}

class KernelWriter {
  public:
    KernelWriter(const Pipeline &pipeline, const Operator &op, int replica)
        : pipeline_(pipeline), op_(op), sender_(op.number > 0 ? &op - 1 : nullptr),
          receiver_(&op != &pipeline.last() ? &op + 1 : nullptr), replica_(replica),
          ordered_(sends_order(pipeline, op)),
          words_(
              words_of(op).with({{"replica", replica},
                                 {"copies", op.copies},
                                 {"turns", op.turns},
                                 {"span", pipeline.spread(op.number, pipeline.last().number + 1)},
                                 {"sent", "CtrlMessage_" + op.name},
                                 {"received", sender_ ? "CtrlMessage_" + sender_->name : ""},
                                 {"senders", sender_ ? sender_->replicas : 0},
                                 {"receivers", receiver_ ? receiver_->replicas : 0}})) {
        words_ = words_.with(
            {{"state", state_arguments(op, [&](const State &state) { return keep(state); })}});
    }

    std::string write() && {
        const bool source = op_.kind == CTRL_SOURCE;
        std::string work, own;
        for (std::size_t number = 0; number < pipeline_.entries.size(); number++) {
            const auto [phase, owner, count] = pipeline_.entries[number];
            if (owner != op_.number)
                continue;
            const Words words = words_.with({{"entry", number}});
            own += words(
                source ? phase == Phase::data
                             ? "ctrl_step == $entry && ctrl_inlet == replica ? ctrl_tuples : "
                             : "ctrl_step == $entry && replica - ctrl_first < ctrl_tuples ? 1 : "
                       : "ctrl_step == $entry ? ctrl_tuples : ");
            work += words("\n            if (ctrl_step == $entry)\n                made = ") +
                    words(call_of(phase));
        }
        const std::string gathering = gather(), dispatching = dispatch();
        return words_.with(
            {{"own", own + "0"},
             {"start",
              words_(
                  source
                      ? "0"
                      : "(uint32_t)((replica + $replicas - ctrl_first % $replicas) % $replicas)")},
             {"stride", source ? 1 : op_.replicas},
             {"work", work},
             {"gather", gathering},
             {"dispatch", dispatching},
             {"finish", finish()},
             {"declare", declare_},
             {"load", load_},
             {"save", save_}})(kernel_body);
    }

  private:
    [[nodiscard]] const char *call_of(Phase phase) const {
        return phase == Phase::begin ? "$op_begin(outs, &fault, replica$state);"
               : phase == Phase::end ? "$op_end(outs, &fault, replica$state);"
               : phase == Phase::last_windows
                   ? "$op_last(outs, &fault, (uint32_t)ctrl_first + next$state);"
               : op_.kind == CTRL_GENERATOR
                   ? "$op_apply(ctrl_first + next, ctrl_seed, outs, &fault, replica$state);"
                   : "$op_apply(((const $in *)input_tile.data)[next], outs, &fault, "
                     "replica$state);";
    }

    // Returns where the kernel has a state. One on the chip is loaded and saved at each launch.
    std::string keep(const State &state) {
        const bool keyed = state.kind == CTRL_STATE_KEYED,
                   is_private = state.kind == CTRL_STATE_PRIVATE;
        const std::int64_t count = state.count * (keyed ? state.copies : 1);
        std::size_t &used = is_private ? private_bytes_ : local_bytes_;
        const std::size_t bytes = count * state.type.size;
        std::string address = address_of(op_, state, "replica");
        if ((state.kind > CTRL_STATE_LOCAL && !keyed) ||
            used + bytes > (is_private ? most_private_bytes : most_local_bytes))
            return address;
        used += bytes;
        const Words words = words_.with({{"array", "chip_" + state.name},
                                         {"memory", is_private ? "" : "CTRL_LOCAL "},
                                         {"type", type_name(op_, state)},
                                         {"count", count},
                                         {"each", state.count},
                                         {"address", address}});
        const std::string loop =
            words(keyed ? "\n    for (uint32_t key = replica; key < $keys; key += $replicas)"
                          "\n        for (uint32_t i = key * $each; i < (key + 1) * $each; i++)\n  "
                          "          "
                        : "\n    for (uint32_t i = 0; i < $count; i++)\n        ");
        declare_ += words("\n    $memory$type $array[$count];");
        load_ += loop + words("$array[i] = ($address)[i];");
        save_ += loop + words("($address)[i] = $array[i];");
        return words("$array");
    }

    // `pattern` for each $other replica of the sender or the receiver, with the $channel to it.
    [[nodiscard]] std::string for_each(const Operator *others, std::string_view pattern) const {
        std::string text;
        for (int other = 0; other < others->replicas; other++)
            text += words_.with(
                {{"other", other},
                 {"channel", others == sender_ ? channel_name(*sender_, other, replica_)
                                               : channel_name(op_, replica_, other)}})(pattern);
        return text;
    }

    [[nodiscard]] std::string promise(const char *order) const {
        return !ordered_ ? ""
                         : fmt::format("\n                mark.order = {};", order) +
                               for_each(receiver_, promise_one);
    }

    std::string gather() {
        if (!sender_)
            return "\n            break;";
        if (sends_order(pipeline_, *sender_)) {
            declare_ += words_("\n    $received heads[$senders];");
            load_ += words_("\n    for (uint32_t i = 0; i < $senders; i++)\n        heads[i].order "
                            "= heads[i].present = 0;");
            return words_.with({{"reads", for_each(sender_, read_head)},
                                {"promise", promise("order")}})(gather_earliest);
        }
        if (sender_->replicas == 1)
            return for_each(sender_, gather_one);
        declare_ += "\n    uint32_t from = 0, ended = 0;";
        return words_.with(
            {{"reads",
              for_each(sender_, "\n            if (from == $other)\n                message = "
                                "read_channel_nb_intel($channel, &got);")}})(gather_any);
    }

    std::string dispatch() {
        if (!receiver_) {
            declare_ += "\n    uint32_t delivered = 0;";
            return words_(op_.kind == CTRL_SINK ? "\n            (($out *)(output_tile.data + "
                                                  "replica * ctrl_extra))[delivered++] = outs[i];"
                                                : "\n            delivered++;");
        }
        const bool waits = op_.dispatch == CTRL_ROUND_ROBIN,
                   any = op_.dispatch == CTRL_ROUND_ROBIN_NON_BLOCKING;
        declare_ += words_("\n    $sent mark;\n    mark.present = 0;");
        if (ordered_)
            declare_ += words_("\n    uint64_t told[$receivers] = {0};");
        if (waits || any)
            declare_ +=
                words_(any ? "\n    uint32_t turn = 0;"
                           : "\n    uint32_t turn = ((uint32_t *)(ctrl_state + $turns))[replica];");
        if (waits)
            save_ += words_("\n    ((uint32_t *)(ctrl_state + $turns))[replica] = turn;");

        const std::string send =
            !ordered_ && !any
                ? for_each(receiver_, "\n            if (to == $other)\n                "
                                      "ctrl_send($channel, message);")
                : words_.with(
                      {{"writes",
                        for_each(receiver_,
                                 "\n                if (to == $other)\n                    "
                                 "sent = write_channel_nb_intel($channel, message);")},
                       {"promise", promise("message.order")},
                       {"another",
                        words_(any ? "\n                to = to + 1 == $receivers ? 0 : to + 1;"
                                   : "")}})(send_when_room);
        const std::int64_t span = pipeline_.spread(receiver_->number, pipeline_.last().number + 1);
        return words_.with(
            {{"place",
              ordered_
                  ? fmt::format("\n            message.order = order + (uint64_t)i * {};", span)
                  : ""},
             {"route", op_.dispatch == CTRL_KEY_BY
                           ? words_of(*receiver_)("(uint32_t)($op_key(message.tuple) % $replicas)")
                           : words_(waits || any ? "turn" : "i % $copies")},
             {"send", send},
             {"turn",
              words_(waits || any ? "\n            turn = to + 1 == $receivers ? 0 : to + 1;"
                                  : "")}})(dispatch_one);
    }

    [[nodiscard]] std::string finish() const {
        if (!receiver_)
            return "\n    report_tile.data[1 + replica] = delivered;";
        if (!ordered_)
            return for_each(receiver_, "\n    ctrl_send($channel, mark);");
        return "\n    while (" + for_each(receiver_, "told[$other] != ~0UL || ") + "false) {" +
               replaced(promise("~0UL"), "\n        ", "\n") + "\n    }";
    }

    const Pipeline &pipeline_;
    const Operator &op_, *sender_, *receiver_;
    int replica_;
    bool ordered_;
    Words words_;
    std::string declare_, load_, save_;
    std::size_t private_bytes_ = 0, local_bytes_ = 0;
};

// The operators mean on an FPGA what they mean on any OpenCL device, by the same translation.
opencl::Translation translated(const Pipeline &pipeline, const std::string &source,
                               const std::string &bodies) {
    const std::string signature = pipeline.name + kernel_parameters;
    const CtrlText declarations{source.c_str(), {}};
    const CtrlKernelBody body{CTRL_KIND_GPU, {bodies.c_str(), {}}};
    const CtrlPrototype *all = ctrl_define({}, signature.c_str(), &declarations, &body, 1);
    if (!all)
        throw Error(Ctrl_LastStatus(), Ctrl_LastError());
    return opencl::translate(*all, **all->implementations, /*has_doubles=*/true);
}

// Our own names need no guard against OpenCL's, and the file's lines are its own.
std::string tidied(const std::string &text) {
    std::istringstream lines(
        replaced(replaced(text, "ctrl_name_ctrl_", "ctrl_"), "ctrl_name_Ctrl", "Ctrl"));
    std::string result;
    for (std::string line; std::getline(lines, line);)
        if (!line.starts_with("#line") && !line.starts_with("#define CTRL_DEVICE_PARAMETERS") &&
            line.find_first_not_of(' ') != std::string::npos)
            result += (line.starts_with("CTRL_DEVICE_FUNCTION") ? "\n" : "") + line + '\n';
    return result;
}

// FNV-1a. A binary outlives this library's build, so the hash must not depend on that.
std::string digest_of(std::string_view text) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const common::Token &token : common::tokenize(text))
        for (const unsigned char c : token.text + ' ')
            hash = (hash ^ c) * 0x100000001b3;
    return fmt::format("{:012x}", hash >> 16U);
}

} // namespace

ChannelDesign design_channels(const Pipeline &pipeline) {
    std::string source = operator_source(pipeline, Dialect::portable), bodies, channels;
    std::vector<std::string> heads;
    ChannelDesign design;
    for (const Operator &op : pipeline.operators) {
        if (design.kernels.size() + op.replicas > most_kernels)
            raise(CTRL_ERROR_INVALID,
                  "operator '{}': each replica is a circuit on an FPGA, and the limit is {} in all",
                  op.name, most_kernels);
        const Words words = words_of(op).with({{"name", op.name}, {"depth", op.depth}});
        source +=
            words(sends_order(pipeline, op)
                      ? "typedef struct { $out tuple; uint32_t present; uint64_t order; } "
                        "CtrlMessage_$name;\n"
                      : "typedef struct { $out tuple; uint32_t present; } CtrlMessage_$name;\n");
        for (int replica = 0; replica < op.replicas; replica++) {
            design.kernels.push_back(fmt::format("{}_{}_{}", op.name, replica, digest_mark));
            heads.push_back(
                words.with({{"replica", replica}, {"kernel", design.kernels.back()}})(kernel_head));
            bodies += std::string(next_kernel) + KernelWriter(pipeline, op, replica).write();
            for (int to = 0; &op != &pipeline.last() && to < (&op + 1)->replicas; to++)
                channels += words.with({{"channel", channel_name(op, replica, to)}})(
                    "CTRL_CHANNEL(CtrlMessage_$name, $channel, $depth);\n");
        }
    }

    const opencl::Translation text =
        translated(pipeline, source, bodies + std::string(next_kernel));
    design.text = tidied(text.declarations.substr(opencl::prelude().size())) + '\n' + channels;
    std::size_t at = text.body.find(next_kernel);
    for (const std::string &head : heads) {
        const std::size_t begin = at + next_kernel.size();
        at = text.body.find(next_kernel, begin);
        design.text += head + '\n' + tidied(text.body.substr(begin, at - begin)) + "}\n";
    }
    const std::string digest = digest_of(design.text);
    design.text = replaced(design.text, digest_mark, digest);
    for (std::string &kernel : design.kernels)
        kernel = replaced(kernel, digest_mark, digest);
    return design;
}

std::string ChannelDesign::kernel_file() const {
    return "// A stream pipeline, written by Ctrl_WriteFpgaSource for `ctrl fpga build`.\n"
           "#define CTRL_FPGA_KERNEL_FILE\n#include <ctrl/ctrl.h>\n\n" +
           text;
}

// The compiler that the library carries knows the host's headers, and not a kernel file's.
std::string ChannelDesign::preprocessed() const {
    const std::string output = dynamic::preprocess(
        "#undef CTRL_KERNEL\n#undef bool\n#define CTRL_KERNEL ctrl_fpga_kernel\n"
        "#define CTRL_CHANNEL(T, name, size) channel T name __attribute__((depth(size)))\n"
        "#line 1 \"<pipeline>\"\n" +
        text);
    return output.substr(output.find("# 1 \"<pipeline>\""));
}

} // namespace ctrl::streams
