#include "opencl/kernel.hpp"

#include "opencl/device/words.h"
#include "opencl/program.hpp"
#include "support/divide_up.hpp"
#include "support/raise.hpp"

#include <fmt/core.h>

#include <bit>

namespace ctrl::opencl {
namespace {

bool is_cpu(const cl::Device &device) {
    return query<CL_DEVICE_TYPE>(device) & CL_DEVICE_TYPE_CPU;
}

bool is_pocl(const cl::Device &device) {
    const cl::Platform platform(query<CL_DEVICE_PLATFORM>(device));
    return query<CL_PLATFORM_NAME>(platform) == "Portable Computing Language";
}

DeviceLimits limits_of(const cl::Device &device) {
    return {static_cast<int>(query<CL_DEVICE_MAX_WORK_GROUP_SIZE>(device)),
            query<CL_DEVICE_MAX_PARAMETER_SIZE>(device),
            query<CL_DEVICE_EXTENSIONS>(device).find("cl_khr_fp64") != std::string::npos,
            is_cpu(device) && is_pocl(device)};
}

// The host's compiler has given the warnings, and some drivers print their count.
std::string options_for(const cl::Device &device) {
    const bool exact =
        query<CL_DEVICE_SINGLE_FP_CONFIG>(device) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    return exact ? "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt" : "-cl-std=CL1.2 -w";
}

// A kernel that needs many registers runs in smaller groups than the device's largest.
int group_threads(const cl::Kernel &kernel, const cl::Device &device) {
    std::size_t most = 0;
    check(kernel.getWorkGroupInfo(device, CL_KERNEL_WORK_GROUP_SIZE, &most), "query the kernel");
    return static_cast<int>(
        std::bit_floor(std::min<std::size_t>(most, common::default_group_threads)));
}

// A CPU's driver compiles the kernel again for each shape of group, so there are few: a few rows
// where the rows are long, and else a line along the longest dimension.
common::Extents cpu_group(const Ctrl_Thread &space, int threads) {
    constexpr int row = 64;
    const common::Extents extents = common::extents_of(space);
    const int last = space.rank - 1;
    common::Extents group{1, 1, 1};
    if (last > 0 && extents[last] >= row / 4 && extents[last - 1] > 1) {
        group[last] = std::min(threads, row);
        group[last - 1] = threads / group[last];
    } else {
        const auto longest = std::max_element(extents.begin(), extents.begin() + space.rank);
        group[longest - extents.begin()] =
            longest == extents.begin() + last ? threads : std::min(threads, row);
    }
    return group;
}

} // namespace

const cl::Buffer &Scratch::reserve(std::size_t bytes) {
    if (size_ == 0 || bytes > size_) {
        const std::size_t size = std::max<std::size_t>(bytes + bytes / 4, 4096) / 8 * 8;
        Buffer made(context_.make_buffer(size));
        lane_.zero(made, {size, 1, {0, size}, {0, size}});
        buffer_ = made.handle();
        size_ = size;
    }
    return buffer_;
}

Kernel::Kernel(const Context &context, const CtrlPrototype &prototype,
               const CtrlImplementation &implementation)
    : context_(context), prototype_(prototype), site_(implementation.site),
      source_(prototype, implementation, limits_of(context.device())),
      options_(options_for(context.device())), on_cpu_(is_cpu(context.device())),
      words_(source_.words()) {
    compiled(source_.likely_variant(), false);
}

common::Extents Kernel::group_for(const Ctrl_Thread &space, int threads) const {
    if (const std::optional<common::Extents> &fixed = source_.fixed_group())
        return *fixed;
    return on_cpu_ ? cpu_group(space, threads) : common::gpu_group(space, threads);
}

// A variant may need a group of fewer threads, whose sizes then divide these.
std::optional<CtrlIndex> Kernel::block_step(const Ctrl_Thread &space) const {
    return source_.sight().block_step(space, group_for(space, common::default_group_threads));
}

// Some compilers ignore #line, so their log names no place of the user's.
cl::Program Kernel::program_for(const common::Variant &variant, bool bounded) const {
    try {
        return build(context_, source_.text(variant, bounded), options_);
    } catch (const backend::Error &error) {
        if (error.status() != CTRL_ERROR_COMPILE)
            throw;
        raise(CTRL_ERROR_COMPILE, "{}:{}: the kernel does not compile:\n{}", site_.file, site_.line,
              error.what());
    }
}

Kernel::Compiled &Kernel::compiled(common::Variant variant, bool bounded) {
    // A CPU's driver runs a group's threads as a parallel loop, and only our own loop gains by
    // `restrict`.
    variant.distinct &= !on_cpu_ || source_.loops();
    Compiled &slot = variants_[variant.index()][bounded];
    if (!slot.main()) {
        const cl::Program program = program_for(variant, bounded);
        Compiled made;
        made.main = make<cl::Kernel>("find the kernel", program, source_.main_name().c_str());
        made.main_threads = group_threads(made.main, context_.device());
        if (source_.reductions() > 0) {
            made.results =
                make<cl::Kernel>("find the kernel", program, source_.results_name().c_str());
            made.results_threads = group_threads(made.results, context_.device());
        }
        slot = std::move(made);
    }
    return slot;
}

void Kernel::describe_parameters(const backend::Launch &launch, bool bounded,
                                 const cl::Buffer &scratch) {
    buffers_.clear();
    for (std::size_t i = 0; i < parameters().size(); i++) {
        const CtrlParameter &parameter = parameters()[i];
        std::int64_t *const words = &words_[source_.first_word(i)];
        if (parameter.role == CTRL_ROLE_INVAL) {
            std::memcpy(words, launch.arguments + parameter.offset, parameter.type.size);
            continue;
        }
        const CtrlTile tile = launch.tile(parameter);
        std::ranges::copy(tile.view.card, words + CTRL_WORD_CARD);
        std::ranges::copy(tile.view.stride, words + CTRL_WORD_STRIDE);
        words[CTRL_WORD_RANK] = tile.view.rank;

        Buffer &buffer = Buffer::of(*launch.buffers[i]);
        const auto held = common::held_in(buffer, tile, parameter.type.size);
        words[CTRL_WORD_FIRST] = held ? held->first : 0;
        words[CTRL_WORD_LAST] = held ? held->last : 0;
        // A read that is clamped into an empty tile needs an element to land on.
        const bool sinks = bounded && !held;
        words[CTRL_WORD_OFFSET] = sinks ? words_[CTRL_WORD_SINK] : common::offset_in(buffer, tile);
        buffers_.push_back(sinks ? scratch() : buffer.handle()());
    }
    if (scratch())
        buffers_.push_back(scratch());
}

void Kernel::enqueue(cl::Kernel &kernel, const common::Axes &grid, const common::Axes &block,
                     QueueLane &lane) {
    const std::size_t bytes = std::span(words_).size_bytes();
    cl::Buffer held; // the driver keeps it until the kernel has ended
    if (source_.words_in_buffer())
        held = context_.make_buffer(bytes, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, words_.data());
    check(held() ? kernel.setArg(0, held) : kernel.setArg(0, bytes, words_.data()),
          "pass the arguments");
    for (cl_uint i = 0; i < buffers_.size(); i++)
        check(kernel.setArg(i + 1, sizeof(cl_mem), &buffers_[i]), "pass a tile");

    const auto along = [&](int axis) { return std::size_t{grid[axis]} * block[axis]; };
    lane.enqueue(kernel, {along(0), along(1), along(2)}, {block[0], block[1], block[2]});
}

void Kernel::launch(const backend::Launch &launch, QueueLane &lane, Scratch &scratch) {
    const common::Geometry geometry(common::threads_run(launch),
                                    group_for(source_.sight().space_to_suit(launch), threads_),
                                    source_.spans(), launch.bounds().begin);
    const bool bounded = source_.has_barriers() && geometry.ragged();
    Compiled &code = compiled(common::variant_for(parameters(), launch, geometry.rank()), bounded);
    if (!source_.fixed_group() && code.main_threads < threads_) {
        threads_ = code.main_threads;
        return this->launch(launch, lane, scratch);
    }

    std::ranges::copy(common::extents_of(launch.threads), &words_[CTRL_WORD_COUNT]);
    std::ranges::copy(common::extents_of(launch.bounds().end), &words_[CTRL_WORD_END]);
    common::Axes block = geometry.block();
    words_[CTRL_WORD_SPAN] = source_.loops() ? std::exchange(block[0], 1) : geometry.span();
    words_[CTRL_WORD_BLOCKS] = geometry.blocks();
    words_[CTRL_WORD_FIRST_BLOCK] = 0;
    // The sink comes last, so that a pointer that overruns it cannot reach the partial results.
    constexpr std::int64_t alignment = 256;
    words_[CTRL_WORD_SINK] = round_up(geometry.blocks() * source_.reductions() * 8, alignment);
    const std::size_t sink =
        bounded ? common::sink_size(parameters(), launch, source_.takes_addresses()) : 0;
    describe_parameters(launch, bounded,
                        bounded || code.results() ? scratch.reserve(words_[CTRL_WORD_SINK] + sink)
                                                  : cl::Buffer());

    geometry.for_each_grid([&](const common::Grid &grid) {
        std::ranges::copy(grid.first_thread, &words_[CTRL_WORD_FIRST_THREAD]);
        std::ranges::copy(grid.first_group, &words_[CTRL_WORD_FIRST_GROUP]);
        enqueue(code.main, grid.blocks, block, lane);
        words_[CTRL_WORD_FIRST_BLOCK] += grid.size();
    });
    if (code.results())
        enqueue(code.results, {1, 1, 1}, {static_cast<unsigned>(code.results_threads), 1, 1}, lane);
}

} // namespace ctrl::opencl
