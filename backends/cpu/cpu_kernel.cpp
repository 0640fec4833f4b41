#include "cpu/cpu_kernel.hpp"

#include "cpu/blocks.hpp"
#include "dynamic/source_kernel.hpp"
#include "host/task_scope.hpp"
#include "pieces/block.hpp"
#include "support/parameters.hpp"

namespace ctrl {
namespace {

// Spreading costs a few microseconds, and taking a chunk a fraction of one. Short chunks let a
// job that runs backwards find more of its data in the cache.
constexpr float shortest_spread_ns = 5'000;
constexpr float shortest_share_ns = 1'000;
constexpr float shortest_further_chunk_ns = 1'500;
constexpr int chunks_a_worker = 16;

// Urgent work waits for one chunk.
constexpr float longest_chunk_ns = 1'000'000;
constexpr float most_chunks_a_worker = 65'536;

// A launch of an unknown cost first runs one part in so many. With few threads that part would be
// much of it, so it is spread as if it were long.
constexpr std::int64_t probed_share = 2048, least_probed = 256;
constexpr float shortest_telling_ns = 2'000, unknown_cost = 1e9F;

// A reduction's tree depends on the thread space alone. Each leaf is a run of blocks that share
// rows of accumulators; the leaves are short enough to keep float sums accurate.
constexpr std::int64_t accumulator_row = 2048; // narrower strips defeat the prefetcher
constexpr std::int64_t least_leaves = 64;
// A block of a space, whose sum depends on the cut anyway, has only the leaves that workers need.
constexpr std::int64_t leaves_a_worker = 4;
constexpr std::int64_t terms_an_accumulator = 64;
constexpr float most_parts = 64; // of a block
// Rows a multiple of 4 KiB apart would make loads from one wait for stores to another.
constexpr std::size_t row_bytes = accumulator_row * sizeof(double) + 15 * cache_line;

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
      workers_(workers), costs_(prototype) {
    for (const CtrlParameter &parameter : parameters_of(prototype)) {
        if (reduces(parameter))
            accumulators_.emplace_back(parameter);
        else if (parameter.role != CTRL_ROLE_INVAL)
            tile_offsets_.push_back(parameter.offset);
    }
}

CtrlBlock CpuKernel::block_of(const backend::Launch &launch) const {
    const CtrlIndex &count = launch.threads.count;
    const auto [begin, end] = launch.bounds();
    CtrlBlock whole{launch.threads, begin, end, true, launch.distinct};
    whole.dense = (count.x | count.y | count.z) <= INT32_MAX;
    for (const std::size_t offset : tile_offsets_)
        whole.dense &=
            reinterpret_cast<const CtrlTile *>(launch.arguments + offset)->view.stride[3] == 1;
    return whole;
}

void CpuKernel::run(const backend::Launch &launch) {
    const CtrlBlock whole = block_of(launch);
    if (!accumulators_.empty())
        run_reducing(launch, whole);
    else if (thread_total(whole) < 2)
        run_block(launch.arguments, whole);
    else
        run_plain(launch, whole);
}

std::int64_t CpuKernel::chunks_for(std::int64_t threads, float cost) const {
    const float time = static_cast<float>(threads) * cost;
    if (threads < 2 || time < (workers_.size() == 1 ? longest_chunk_ns : shortest_spread_ns))
        return 1;
    const auto width = static_cast<float>(workers_.width());
    if (time < width * shortest_share_ns)
        return static_cast<std::int64_t>(time / shortest_share_ns);
    // A multiple of the workers, so that their shares are equal.
    const float each =
        std::max(std::clamp<float>(time / width / shortest_further_chunk_ns, 1, chunks_a_worker),
                 std::min(time / width / longest_chunk_ns, most_chunks_a_worker));
    return static_cast<std::int64_t>(each) * static_cast<std::int64_t>(width);
}

void CpuKernel::run_block(const void *arguments, const CtrlBlock &block) const {
    TaskScope::run([&] { nest_(arguments, &block); });
}

float CpuKernel::time_block(const void *arguments, const CtrlBlock &block) const {
    const auto start = Clock::now();
    run_block(arguments, block);
    return std::chrono::duration<float, std::nano>(Clock::now() - start).count();
}

void CpuKernel::run_timed(const void *arguments, const CtrlBlock &block,
                          std::optional<Case> timed_as) {
    if (!timed_as)
        return run_block(arguments, block);
    const float measured = time_block(arguments, block) / static_cast<float>(thread_total(block));
    // Workers share these words, so they are written only when they are well off.
    const float known = costs_.cost(*timed_as).value_or(0);
    if (measured > 2 * known || measured < known / 2) {
        costs_.record(*timed_as, measured);
        latest_cost_.store(measured, std::memory_order_relaxed);
    }
}

// A sample that ends at once says only that the launch is not long.
float CpuKernel::probe(const void *arguments, const CtrlBlock &sample, Case which) {
    const float time = time_block(arguments, sample);
    const float measured = time / static_cast<float>(thread_total(sample));
    const float latest = latest_cost_.load(std::memory_order_relaxed);
    const float cost =
        time > shortest_telling_ns || latest == 0 ? measured : std::min(measured, latest);
    costs_.record(which, cost);
    return cost;
}

void CpuKernel::run_plain(const backend::Launch &launch, const CtrlBlock &whole) {
    const Case which = costs_.case_of(launch.arguments);
    std::optional<float> cost = costs_.cost(which);
    CtrlBlock sample{}; // already run
    if (!cost && thread_total(whole) < least_probed) {
        cost = unknown_cost;
    } else if (!cost) {
        const Blocks samples(whole, probed_share);
        sample = whole;
        samples.place(samples.count() / 2, sample);
        cost = probe(launch.arguments, sample, which);
    }
    // By value, so that a helper finds all that it needs in one place.
    const auto run_rest = [this, sample, which,
                           arguments = launch.arguments](const CtrlBlock &block, bool timed) {
        for_each_outside(block, sample, [&](const CtrlBlock &part) {
            const bool telling = timed && 4 * thread_total(part) >= thread_total(block);
            run_timed(arguments, part, telling ? std::optional(which) : std::nullopt);
        });
    };
    const std::int64_t chunks = chunks_for(thread_total(whole), *cost);
    if (chunks == 1)
        return run_rest(whole, true);
    const Blocks blocks(whole, chunks);
    workers_.spread(blocks.count(), [blocks, whole, run_rest](std::size_t chunk) {
        const auto index = static_cast<std::int64_t>(chunk);
        CtrlBlock block = whole;
        blocks.place(index, block);
        run_rest(block, index == blocks.count() / 2);
    });
}

// Runs a block into rows of accumulators. A long one goes in parts, which leave the order of each
// accumulator's terms as it is.
void CpuKernel::accumulate(std::byte *arguments, std::byte *rows, const CtrlBlock &block,
                           float cost, std::optional<Case> timed_as) {
    const auto run_part = [&](const CtrlBlock &part) {
        const int last = block.threads.rank - 1;
        const std::int64_t column = axes_of(part.begin)[last] - axes_of(block.begin)[last];
        for (std::size_t i = 0; i < accumulators_.size(); i++)
            reinterpret_cast<CtrlTile *>(arguments + accumulators_[i].offset)->data =
                rows + i * row_bytes + column * accumulators_[i].size;
        run_timed(arguments, part, timed_as);
    };
    const float wanted = static_cast<float>(thread_total(block)) * cost / longest_chunk_ns;
    if (wanted < 2)
        return run_part(block);
    const Blocks parts(block, static_cast<std::int64_t>(std::min(wanted, most_parts)));
    CtrlBlock part = block;
    for (std::int64_t index = 0; index < parts.count(); index++) {
        WorkerPool::give_way();
        parts.place(index, part);
        run_part(part);
    }
}

void CpuKernel::run_reducing(const backend::Launch &launch, const CtrlBlock &whole) {
    const auto result_of = [&](const Accumulator &accumulator) {
        return static_cast<std::byte *>(
            reinterpret_cast<const CtrlTile *>(launch.arguments + accumulator.offset)->data);
    };
    const std::int64_t threads = thread_total(whole);
    if (threads == 0) {
        for (const Accumulator &accumulator : accumulators_)
            accumulator.clear(result_of(accumulator), 1);
        return;
    }

    const std::int64_t width = Blocks(whole, 1, accumulator_row).width();
    const CtrlIndex &count = whole.threads.count;
    const std::int64_t least = threads < count.x * count.y * count.z
                                   ? std::min(least_leaves, leaves_a_worker * workers_.size())
                                   : least_leaves;
    const std::int64_t wanted = std::max(least, threads / (width * terms_an_accumulator));
    const Blocks blocks(whole, wanted, accumulator_row);
    const std::int64_t leaves = std::min(wanted, blocks.count());
    const std::size_t leaves_bytes = leaves * sizeof(double);
    Scratch<2048> partials(accumulators_.size() * leaves_bytes);

    const Case which = costs_.case_of(launch.arguments);
    const float cost = costs_.cost(which).value_or(unknown_cost);
    const auto run_leaves = [&](std::int64_t first, std::int64_t end) {
        Scratch<1024> arguments(arguments_size_);
        Scratch<4 * row_bytes> rows(accumulators_.size() * row_bytes);
        std::memcpy(arguments.data(), launch.arguments, arguments_size_);

        CtrlBlock block = whole;
        for (std::int64_t leaf = first; leaf < end; leaf++) {
            for (std::size_t i = 0; i < accumulators_.size(); i++)
                accumulators_[i].clear(rows.data() + i * row_bytes, blocks.width());
            const std::int64_t stop = part_start(blocks.count(), leaves, leaf + 1);
            for (std::int64_t index = part_start(blocks.count(), leaves, leaf); index < stop;
                 index++) {
                blocks.place(index, block);
                accumulate(arguments.data(), rows.data(), block, cost,
                           index == blocks.count() / 2 ? std::optional(which) : std::nullopt);
            }
            for (std::size_t i = 0; i < accumulators_.size(); i++) {
                const Accumulator &accumulator = accumulators_[i];
                accumulator.fold(rows.data() + i * row_bytes, blocks.width());
                std::memcpy(partials.data() + i * leaves_bytes + leaf * accumulator.size,
                            rows.data() + i * row_bytes, accumulator.size);
            }
        }
    };
    const std::int64_t chunks = std::min(chunks_for(threads, cost), leaves);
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
