#include "check/checked_kernel.hpp"

#include "check/compiled_body.hpp"
#include "check/fibers.hpp"
#include "common/geometry.hpp"
#include "devices/device.hpp"
#include "dynamic/source_kernel.hpp"
#include "support/parameters.hpp"

namespace ctrl::checker {
namespace {

struct Header {
    const CheckedKernel *kernel;
    const Audit *audit;
};

std::vector<Line> lines_for(std::size_t bytes) {
    return std::vector<Line>(bytes / sizeof(Line) + 1);
}

template <class Visit>
void for_each_index(const Axes &begin, const Axes &end, const Axes &step, Visit &&visit) {
    for (std::int64_t x = begin[0]; x < end[0]; x += step[0])
        for (std::int64_t y = begin[1]; y < end[1]; y += step[1])
            for (std::int64_t z = begin[2]; z < end[2]; z += step[2])
                visit(Axes{x, y, z});
}

void warn(const CtrlPrototype &prototype, const Routine &real, std::string_view what,
          std::string_view why) {
    fmt::print(stderr, "libctrl: warning: CTRL_CHECK: kernel '{}' on {} {}, since {}\n",
               prototype.name, real.device->name, what, why);
}

} // namespace

// One worker's share of a launch. It runs the groups whose first threads lie in it; a kernel that
// cannot see its groups has one for each thread.
class CheckedKernel::Chunk {
  public:
    static void run(const void *given, const CtrlBlock *block) {
        Chunk chunk(*static_cast<const Header *>(given), static_cast<const Line *>(given) + 1,
                    *block);
        Axes begin = axes_of(block->begin);
        for (int d = 0; d < 3; d++)
            begin[d] = divide_up(begin[d], chunk.size_[d]) * chunk.size_[d];
        for_each_index(begin, axes_of(block->end), chunk.size_,
                       [&](const Axes &first) { chunk.run_group(first); });
    }

  private:
    Chunk(const Header &header, const void *arguments, const CtrlBlock &block)
        : kernel_(*header.kernel), audit_(*header.audit), block_(block),
          size_(axes_of(*kernel_.block_step(block.threads))),
          arguments_(lines_for(kernel_.prototype_.arguments_size)) {
        std::memcpy(arguments_.data(), arguments, kernel_.prototype_.arguments_size);
        for (const std::optional<Audit::Tile> &tile : audit_.tiles()) {
            if (!tile || tile->parameter.role == CTRL_ROLE_IN)
                continue;
            sink_lines_ = std::max(
                sink_lines_, (tile->handle.view.last + 1) * tile->element_size / sizeof(Line) + 1);
            if (reduces(tile->parameter)) {
                auto &copy = *reinterpret_cast<CtrlTile *>(
                    reinterpret_cast<std::byte *>(arguments_.data()) + tile->parameter.offset);
                rows_.push_back({&copy, static_cast<std::byte *>(copy.data), tile->element_size});
            }
        }
    }

    void run_group(const Axes &first) {
        const int last = block_.threads.rank - 1;
        for (const Row &row : rows_)
            row.tile->data =
                row.accumulators + (first[last] - axes_of(block_.begin)[last]) * row.size;

        Axes end{};
        for (int d = 0; d < 3; d++)
            end[d] = std::min(first[d] + size_[d], axes_of(block_.threads.count)[d]);
        const Block group = block_of(first, end);
        if (!kernel_.code_.has_barriers)
            return for_each_index(first, end, {1, 1, 1},
                                  [&](const Axes &id) { run_thread(group, id); });

        if (!fibers_)
            fibers_.emplace(common::volume(size_));
        fibers_->run([&](std::size_t number) {
            const auto i = static_cast<std::int64_t>(number);
            run_thread(group, {first[0] + i / size_[2] / size_[1],
                               first[1] + i / size_[2] % size_[1], first[2] + i % size_[2]});
        });
    }

    void run_thread(const Block &group, const Axes &id) {
        const auto &[first, end] = group;
        const auto [x, y, z] = id;
        Actor actor(audit_);
        actor.thread = {x, y, z};
        actor.rank = block_.threads.rank;
        actor.team = group;
        actor.extra = x >= end.x || y >= end.y || z >= end.z;
        if (!kernel_.code_.body) {
            const CtrlBlock alone{block_.threads, first, end, false, false};
            return kernel_.code_.nest(arguments_.data(), &alone);
        }

        if (actor.extra && !sink_)
            sink_ = std::make_unique_for_overwrite<Line[]>(sink_lines_);
        CtrlCheckedThread thread{kernel_.prototype_.parameters,
                                 arguments_.data(),
                                 {x, y, z},
                                 block_.threads.count,
                                 {x - first.x, y - first.y, z - first.z},
                                 {},
                                 common::index_of(size_),
                                 actor.extra ? sink_.get() : nullptr};
        if (kernel_.sees_groups_)
            thread.group_id = {first.x / size_[0], first.y / size_[1], first.z / size_[2]};
        kernel_.code_.body->run(&thread);
    }

    // A reduction's.
    struct Row {
        CtrlTile *tile;
        std::byte *accumulators;
        std::size_t size;
    };

    const CheckedKernel &kernel_;
    const Audit &audit_;
    const CtrlBlock &block_;
    const Axes size_; // of a group
    std::vector<Line> arguments_;
    std::vector<Row> rows_;
    std::optional<Fibers> fibers_;
    std::unique_ptr<Line[]> sink_; // as large as any tile that is written
    std::size_t sink_lines_ = 1;
};

std::unique_ptr<CheckedKernel> CheckedKernel::make(const CtrlPrototype &prototype,
                                                   const Routine &real, WorkerPool &workers) {
    const CtrlImplementation &implementation = real.implementation;
    const CtrlKind kind = implementation.kind;
    const bool portable = kind == CTRL_KIND_GENERIC || kind == CTRL_KIND_GPU;
    const bool has_nest = kind == CTRL_KIND_GENERIC || kind == CTRL_KIND_CPU;
    if (kind == CTRL_KIND_CPULIB)
        return nullptr; // it is checked where it is called

    Code code;
    std::string cause = "its kind runs only on the device";
    try {
        if (implementation.parameters) {
            const CompiledBody compiled(prototype, implementation);
            // As are the kernels that a stream generates.
            if (!compiled.uses_accessors() && !implementation.run)
                return nullptr;
            if (portable || has_nest)
                code = {&compiled.load(), compiled.has_barriers()};
        }
    } catch (const Error &error) {
        cause = fmt::format("its text alone will not do: {}", error.what());
    }

    if (!code.body && !has_nest) {
        warn(prototype, real, "is not checked", cause);
        return nullptr;
    }
    if (!code.body) {
        if (implementation.body)
            warn(prototype, real,
                 "has its indices checked only if it was built with -DCTRL_CHECKED", cause);
        code.nest = dynamic::host_code(implementation);
    }
    return std::make_unique<CheckedKernel>(prototype, kind, code, workers);
}

CheckedKernel::CheckedKernel(const CtrlPrototype &prototype, CtrlKind kind, Code code,
                             WorkerPool &workers)
    : prototype_(prototype), sees_groups_(kind == CTRL_KIND_GPU), code_(code),
      shifted_parameters_(prototype.parameters, prototype.parameters + prototype.parameter_count),
      shifted_(prototype) {
    for (CtrlParameter &parameter : shifted_parameters_)
        parameter.offset += sizeof(Line);
    shifted_.parameters = shifted_parameters_.data();
    shifted_.arguments_size += sizeof(Line);
    shifted_.access = nullptr;
    dealt_.run = Chunk::run;
    dealer_.emplace(shifted_, dealt_, workers);
}

std::optional<CtrlIndex> CheckedKernel::block_step(const Ctrl_Thread &space) const {
    if (!sees_groups_)
        return CtrlIndex{1, 1, 1};
    const auto fixed = common::fixed_work_group(prototype_, INT_MAX);
    return common::index_of(fixed ? *fixed : common::gpu_group(space));
}

void CheckedKernel::run(const Request &request) {
    Audit audit(request);
    backend::Launch launch = request.launch();
    std::vector<Line> arguments = lines_for(shifted_.arguments_size);
    const Header header{this, &audit};
    std::memcpy(arguments.data(), &header, sizeof header);
    std::memcpy(&arguments[1], launch.arguments, prototype_.arguments_size);
    launch.arguments = reinterpret_cast<const std::byte *>(arguments.data());
    dealer_->run(launch);
    audit.check_inputs();
}

} // namespace ctrl::checker
