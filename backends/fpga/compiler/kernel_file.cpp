// FPGA kernel files: the user's OpenCL C, with each CTRL_KERNEL replaced by its entry point.
#include "common/portable_text.hpp"
#include "common/work_group.hpp"
#include "fpga/compiler/kernel_head.hpp"
#include "fpga/compiler/source_text.hpp"
#include "fpga/format/error.hpp"

#include <algorithm>

namespace ctrl::fpga {
namespace {

using common::is_one_of;
using common::text_at;
using common::Tokens;

constexpr std::string_view prelude =
#include "compiler/prelude.cl.inc"
    ;

// The last dimension that the body names, or 0 if it takes its indices from OpenCL.
int rank_of(const Tokens &body, const Pipeline &pipeline, const Tuning &tuning) {
    int rank = 0;
    for (std::size_t i = 0; i < body.size(); i++) {
        if (!is_one_of(body[i].text, {"threadId", "localId", "groupId", "groupSize"}))
            continue;
        const std::string_view member = text_at(body, i + 1) == "." ? text_at(body, i + 2) : "";
        rank = std::max(rank, member == "z" ? 3 : member == "y" ? 2 : 1);
    }
    const Axes group = pipeline.has_group() ? pipeline.group : tuning.group.value_or(Axes{1, 1, 1});
    return rank == 0 ? 0 : std::max(rank, common::rank_of(group));
}

// Which axis a dimension runs along depends on the rank, which OpenCL's functions do not tell.
void refuse_opencl_indices(const Tokens &reached) {
    for (const common::Token &token : reached)
        if (is_one_of(token.text, {"get_global_id", "get_local_id", "get_group_id",
                                   "get_global_size", "get_local_size", "get_num_groups"}))
            refuse("it mixes {} with threadId, localId, groupId or groupSize: use one family of "
                   "indices in the body and its helpers",
                   token.text);
}

std::string stop_channel(const KernelRecord &kernel) {
    return "ctrl_stop_" + kernel.name;
}

// A board's memory cannot be written while a kernel uses it, so the host stops one by a channel.
std::string stopper(const KernelRecord &kernel) {
    return fmt::format("channel uint {0} __attribute__((depth(1)));\n"
                       "__attribute__((max_global_work_dim(0)))\n"
                       "__kernel void {1}(uint run) {{ write_channel_nb_intel({0}, run); }}\n",
                       stop_channel(kernel), kernel.stop_entry);
}

void make_stoppable(std::span<common::Token> body, const KernelRecord &kernel) {
    bool looks = false;
    for (std::size_t i = 0; i + 1 < body.size(); i++) {
        std::string &call = body[i].text;
        if (!is_one_of(call, {"ctrl_running", "ctrl_receive", "ctrl_send"}))
            continue;
        looks = true;
        body[i + 1].text += stop_channel(kernel) + (call == "ctrl_running" ? "" : ", ");
        call = call == "ctrl_running"   ? "CTRL_RUNNING"
               : call == "ctrl_receive" ? "CTRL_RECEIVE_OR_END"
                                        : "CTRL_SEND_OR_END";
    }
    if (!looks)
        refuse("an ENDLESS kernel could never be stopped unless its body calls ctrl_running, "
               "ctrl_receive or ctrl_send");
}

std::string task_prologue(const Entry &entry) {
    const KernelRecord &kernel = entry.record();
    std::string text = "    const CtrlIndex threadId = {0, 0, 0};\n";
    for (std::size_t i = 0; i < kernel.parameters.size(); i++)
        if (reduces(kernel.parameters[i]))
            text += fmt::format("    {} = {};\n", entry.first_element(i),
                                identity_of(kernel.parameters[i]));
    if (std::ranges::any_of(kernel.parameters, reduces))
        text += "    if (!threadCount.x || !threadCount.y || !threadCount.z) return;\n";
    return text + (kernel.endless() ? "    bool ctrl_stopped = false;\n" : "");
}

class FileWriter {
  public:
    FileWriter(std::string_view preprocessed, const Tuning &tuning)
        : text_(preprocessed), tuning_(tuning), scope_(text_.tokens) {}

    Design write() && {
        std::size_t done = 0;
        for (std::size_t i = 0; i < text_.tokens.size(); i++) {
            if (text_.tokens[i].text != "ctrl_fpga_kernel")
                continue;
            pass(done, i);
            done = within(
                fmt::format("{}: kernel '{}'", text_.place_of(i), text_at(text_.tokens, i + 2)),
                [&] { return add_kernel(i); });
        }
        pass(done, text_.tokens.size());

        const std::vector<KernelRecord> &kernels = design_.manifest.kernels;
        if (std::ranges::all_of(kernels, &KernelRecord::autorun))
            refuse("it has no CTRL_KERNEL to launch; a file of plain OpenCL needs --native");
        const bool channels =
            scope_.has_channels() || std::ranges::any_of(kernels, [](const auto &kernel) {
                return kernel.autorun || kernel.endless();
            });
        if (channels && tuning_.vendor == Vendor::amd)
            refuse("channels, AUTORUN and ENDLESS need Intel's compiler");
        design_.source.insert(0, source_head(tuning_, channels).append(prelude));
        return std::move(design_);
    }

  private:
    void pass(std::size_t begin, std::size_t end) { design_.source += text_.write(begin, end); }

    // Returns the index past its body.
    std::size_t add_kernel(std::size_t start) {
        const std::size_t open = common::closing(text_.tokens, start + 1) + 1;
        if (text_at(text_.tokens, start + 1) != "(" || text_at(text_.tokens, open) != "{")
            refuse("in a kernel file the body follows CTRL_KERNEL(...), as a function's does");
        const std::size_t end = common::closing(text_.tokens, open) + 1;
        const Tokens body = text_.slice(open, end), reached = scope_.reach(body);

        auto [record, locals] = parse_head(text_.slice(start + 2, open - 1), scope_);
        if (std::ranges::count(design_.manifest.kernels, record.name, &KernelRecord::name) > 0)
            refuse("the file defines it twice: build variants with --simd and --cu");
        record.rank = rank_of(body, record.pipeline, tuning_);
        if (record.rank != 0 && !record.pipeline.task)
            refuse_opencl_indices(reached);
        scope_.find_channels(reached, record);
        const Entry entry(std::move(record), std::move(locals), tuning_, body, reached,
                          common::takes_tile_addresses(reached));
        const KernelRecord &kernel = design_.manifest.kernels.emplace_back(entry.record());
        if (kernel.endless()) {
            make_stoppable(std::span(text_.tokens).subspan(open, end - open), kernel);
            design_.source += stopper(kernel);
        }
        design_.source +=
            fmt::format("{}{} {{\n{}{}{}{}", text_.line_directive(start), entry.signature(),
                        entry.indices(), kernel.pipeline.task ? task_prologue(entry) : "",
                        entry.locals(), text_.write(open + 1, end));
        return end;
    }

    SourceText text_;
    const Tuning &tuning_;
    FileScope scope_;
    Design design_;
};

} // namespace

Design design_kernel_file(std::string_view preprocessed, const Tuning &tuning) {
    return FileWriter(preprocessed, tuning).write();
}

} // namespace ctrl::fpga
