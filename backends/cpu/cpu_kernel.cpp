#include "cpu/cpu_kernel.hpp"

#include "cpu/blocks.hpp"
#include "dynamic/source_kernel.hpp"
#include "host/task_scope.hpp"

namespace ctrl {
namespace {

// Spreading costs a few microseconds, and taking a chunk a fraction of one.
constexpr float shortest_spread_ns = 5'000;
constexpr float shortest_share_ns = 1'000;
constexpr float shortest_further_chunk_ns = 10'000;
constexpr int chunks_a_worker = 8;

// A reduction's tree depends on the thread space alone. Each leaf is a run of blocks that share
// rows of accumulators; the leaves are short enough to keep float sums accurate.
constexpr std::int64_t accumulator_row = 2048; // narrower strips defeat the prefetcher
constexpr std::int64_t least_leaves = 64;
constexpr std::int64_t terms_an_accumulator = 64;

std::int64_t total(const CtrlBlock &block) {
    return (block.end.x - block.begin.x) * (block.end.y - block.begin.y) *
           (block.end.z - block.begin.z);
}

// Aligned scratch memory, on the stack unless it is large.
template <std::size_t local_bytes>
class Scratch {
  public:
    explicit Scratch(std::size_t bytes)
        : more_(bytes > local_bytes ? bytes / sizeof(Line) + 1 : 0) {}
    std::byte *data() { return (more_.empty() ? local_.data() : more_.data())->bytes; }

  private:
    std::array<Line, local_bytes / sizeof(Line)> local_;
    std::vector<Line> more_;
};

} // namespace

CpuKernel::CpuKernel(const CtrlPrototype &prototype, const CtrlImplementation &implementation,
                     WorkerPool &workers)
    : nest_(dynamic::host_code(implementation)), arguments_size_(prototype.arguments_size),
      workers_(workers) {
    for (const CtrlParameter &parameter :
         std::span(prototype.parameters, prototype.parameter_count)) {
        if (parameter.role >= CTRL_ROLE_REDUCE_SUM)
            accumulators_.emplace_back(parameter);
        else if (parameter.role != CTRL_ROLE_INVAL)
            tile_offsets_.push_back(parameter.offset);
    }
}

void CpuKernel::run(const backend::Launch &launch) {
    const CtrlIndex &count = launch.threads.count;
    const auto [begin, end] = launch.bounds();
    CtrlBlock whole{launch.threads, begin, end, true, launch.distinct};
    whole.dense = (count.x | count.y | count.z) <= INT32_MAX;
    for (const std::size_t offset : tile_offsets_)
        whole.dense &=
            reinterpret_cast<const CtrlTile *>(launch.arguments + offset)->view.stride[3] == 1;

    const std::int64_t chunks = chunks_for(total(whole));
    if (accumulators_.empty())
        run_plain(launch, whole, chunks);
    else
        run_reducing(launch, whole, chunks);
}

std::int64_t CpuKernel::chunks_for(std::int64_t threads) const {
    const float time =
        static_cast<float>(threads) * nanoseconds_a_thread_.load(std::memory_order_relaxed);
    if (threads < 2 || time < shortest_spread_ns || workers_.size() == 1)
        return 1;
    const auto width = static_cast<float>(workers_.width());
    if (time < width * shortest_share_ns)
        return static_cast<std::int64_t>(time / shortest_share_ns);
    // A multiple of the workers, so that their shares are equal.
    const float each =
        std::clamp<float>(time / width / shortest_further_chunk_ns, 1, chunks_a_worker);
    return static_cast<std::int64_t>(each) * static_cast<std::int64_t>(width);
}

void CpuKernel::run_block(const void *arguments, const CtrlBlock &block, bool timed) {
    if (!timed)
        return TaskScope::run([&] { nest_(arguments, &block); });
    const auto start = Clock::now();
    TaskScope::run([&] { nest_(arguments, &block); });
    const std::chrono::duration<float, std::nano> time = Clock::now() - start;
    // Workers share this word, so it is written only when it is well off.
    const float measured = time.count() / static_cast<float>(total(block));
    const float known = nanoseconds_a_thread_.load(std::memory_order_relaxed);
    if (measured > 2 * known || measured < known / 2)
        nanoseconds_a_thread_.store(measured, std::memory_order_relaxed);
}

void CpuKernel::run_plain(const backend::Launch &launch, const CtrlBlock &whole,
                          std::int64_t chunks) {
    if (chunks == 1)
        return run_block(launch.arguments, whole, total(whole) > 1);
    const Blocks blocks(whole, chunks);
    // By value, so that a helper finds all that it needs in one place.
    workers_.spread(blocks.count(),
                    [this, blocks, whole, arguments = launch.arguments](std::size_t chunk) {
                        const auto index = static_cast<std::int64_t>(chunk);
                        CtrlBlock block = whole;
                        blocks.place(index, block);
                        run_block(arguments, block, index == blocks.count() / 2);
                    });
}

void CpuKernel::run_reducing(const backend::Launch &launch, const CtrlBlock &whole,
                             std::int64_t chunks) {
    const auto result_of = [&](const Accumulator &accumulator) {
        return static_cast<std::byte *>(
            reinterpret_cast<const CtrlTile *>(launch.arguments + accumulator.offset)->data);
    };
    const std::int64_t threads = total(whole);
    if (threads == 0) {
        for (const Accumulator &accumulator : accumulators_)
            accumulator.clear(result_of(accumulator), 1);
        return;
    }

    const std::int64_t width = Blocks(whole, 1, accumulator_row).width();
    const std::int64_t wanted = std::max(least_leaves, threads / (width * terms_an_accumulator));
    const Blocks blocks(whole, wanted, accumulator_row);
    const std::int64_t leaves = std::min(wanted, blocks.count());
    // Rows a multiple of 4 KiB apart would make loads from one wait for stores to another.
    constexpr std::size_t row_bytes = accumulator_row * sizeof(double) + 15 * cache_line;
    const std::size_t leaves_bytes = leaves * sizeof(double);
    Scratch<2048> partials(accumulators_.size() * leaves_bytes);

    const auto run_leaves = [&](std::int64_t first, std::int64_t end) {
        Scratch<1024> arguments(arguments_size_);
        Scratch<4 * row_bytes> rows(accumulators_.size() * row_bytes);
        std::memcpy(arguments.data(), launch.arguments, arguments_size_);
        for (std::size_t i = 0; i < accumulators_.size(); i++)
            reinterpret_cast<CtrlTile *>(arguments.data() + accumulators_[i].offset)->data =
                rows.data() + i * row_bytes;

        CtrlBlock block = whole;
        for (std::int64_t leaf = first; leaf < end; leaf++) {
            for (std::size_t i = 0; i < accumulators_.size(); i++)
                accumulators_[i].clear(rows.data() + i * row_bytes, blocks.width());
            const std::int64_t stop = part_start(blocks.count(), leaves, leaf + 1);
            for (std::int64_t index = part_start(blocks.count(), leaves, leaf); index < stop;
                 index++) {
                blocks.place(index, block);
                run_block(arguments.data(), block, index == blocks.count() / 2);
            }
            for (std::size_t i = 0; i < accumulators_.size(); i++) {
                const Accumulator &accumulator = accumulators_[i];
                accumulator.fold(rows.data() + i * row_bytes, blocks.width());
                std::memcpy(partials.data() + i * leaves_bytes + leaf * accumulator.size,
                            rows.data() + i * row_bytes, accumulator.size);
            }
        }
    };
    chunks = std::min(chunks, leaves);
    if (chunks == 1)
        run_leaves(0, leaves);
    else
        workers_.spread(chunks, [&](std::size_t chunk) {
            const auto index = static_cast<std::int64_t>(chunk);
            run_leaves(part_start(leaves, chunks, index), part_start(leaves, chunks, index + 1));
        });

    for (std::size_t i = 0; i < accumulators_.size(); i++) {
        const Accumulator &accumulator = accumulators_[i];
        accumulator.fold(partials.data() + i * leaves_bytes, leaves);
        std::memcpy(result_of(accumulator), partials.data() + i * leaves_bytes, accumulator.size);
    }
}

} // namespace ctrl
