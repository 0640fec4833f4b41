// A request: one node of the dependency graph, and the work that it stands for.
#pragma once

#include "memory/storage.hpp"
#include "pieces/block.hpp"
#include "queue/routine.hpp"
#include "regions/rect_cursor.hpp"
#include "support/spin.hpp"

namespace ctrl {

// Its issuer fills it in under the issue lock; from then until it ends it is its executor's.
struct alignas(cache_line) Request : Node {
    enum class Kind : std::uint8_t {
        task,    // runs `routine`
        copy,    // `source_box` of `source` to `box` of `target`
        zero,    // `box` of `target`
        join,    // does nothing, and stands for its predecessors
        release, // destroys `doomed`
    };

    // Copies a task's argument block, and returns the copy.
    std::byte *hold_arguments(const void *block, std::size_t bytes);

    void remember(std::span<Node *const> before) {
        predecessors.clear();
        if (predecessors.capacity() > most_kept_predecessors)
            predecessors.shrink_to_fit();
        for (Node *node : before)
            predecessors.push_back(node);
    }

    [[nodiscard]] backend::Launch launch() const {
        return {threads,  arguments_, {buffers.data(), buffers.size()},
                distinct, false,      is_piece ? piece.block : std::nullopt};
    }

    [[nodiscard]] std::int64_t thread_count() const { return threads_in(launch().bounds()); }

    // For a task that is part of a cut launch, whose regions the caller then adds.
    void become_piece(const std::optional<Block> &block) {
        is_piece = true;
        piece.block = block;
        piece.regions.clear();
    }

    // Its executor says how long a launch ran.
    void took(Duration time) const {
        if (pace && !idle)
            pace->record(time, thread_count());
    }

    // Whether this is a launch that is expected to take only microseconds.
    [[nodiscard]] bool brief_launch() const {
        return kind == Kind::task &&
               thread_count() <= routine->brief_threads.load(std::memory_order_relaxed);
    }

    // What the backend says of a launch's kernel; null for any other request.
    [[nodiscard]] const backend::Kernel *kernel() const {
        return kind == Kind::task ? routine->kernel.get() : nullptr;
    }
    [[nodiscard]] bool endless() const { return kernel() && kernel()->endless; }

    // Where the task sees the first element of the image that holds a tile parameter.
    [[nodiscard]] std::uintptr_t base_of(std::size_t parameter) const {
        return reinterpret_cast<std::uintptr_t>(buffers[parameter] ? buffers[parameter]->address()
                                                                   : images[parameter]->address);
    }

    // What a tile parameter covers of its image, unless this is a piece.
    [[nodiscard]] Box box_of(std::size_t parameter) const;

    // About how much of it an executor reads.
    static constexpr std::size_t executed_bytes = 10 * cache_line;

    // How much of it the issuer of a plain task writes.
    [[nodiscard]] std::size_t task_bytes() const {
        return reinterpret_cast<const std::byte *>(&source) -
               reinterpret_cast<const std::byte *>(this);
    }

    // Of a copy or a zeroing.
    [[nodiscard]] RectCursor rects() const {
        const auto layout = [](const Image &image, const Box &part) {
            const Geometry &geometry = image.storage.geometry;
            return RectCursor::Layout::of(part, geometry.extents(), geometry.element_size());
        };
        return {box.counts(), target->storage.geometry.element_size(),
                kind == Kind::copy ? layout(*source, source_box) : layout(*target, box),
                layout(*target, box)};
    }

    // Called before the work, in dependency order. A copy or a zeroing passes on the poison of its
    // source. A task that depends on poison is dropped, and then the result is the cause.
    [[nodiscard]] FailurePtr meet_poison() {
        return Poison::anywhere() ? follow_poison() : nullptr;
    }

    // Poisons what the request writes, and tells its controller.
    void drop(const FailurePtr &failure);

    // The same for the exception being handled, which it returns as a failure.
    FailurePtr fail();

    // Calls the user's code of a host task or library kernel.
    void call(class LaneResources *lane) const;

    Kind kind = Kind::task;
    bool distinct = false;
    bool idle = false; // a launch with nothing to do, or nothing left
    bool is_piece = false;
    bool ran_ahead = false; // an earlier launch has done its work, and been traced with it
    Pace *pace = nullptr;
    const Routine *routine = nullptr;
    Ctrl_Thread threads{};

  private:
    FailurePtr follow_poison();
    template <class Visit>
    void for_each_tile(Visit &&visit);
    [[nodiscard]] std::string describe() const;

    std::byte *arguments_ = nullptr;
    std::array<Line, 8> room_;
    std::vector<Line> more_room_;

  public:
    // What follows is seldom read by the executor, so it stays in the issuer's cache.
    CtrlSite site{};
    FailureLog *log = nullptr; // null if nobody asked for this request
    bool awaited = false; // a later request of its queue waits for it; the issue lock guards this
    bool errors_are_fatal = false;  // for the thread that issued this host task
    Clock::time_point expected_end; // by a group that placed it; the issue lock guards this
    boost::container::small_vector<Node *, 3> predecessors; // as they were when it was linked
    std::exception_ptr early_error;                         // of work that ran ahead
    const CtrlPrototype *prototype = nullptr;
    boost::container::small_vector<Image *, 6> images; // for each parameter; null for a value
    boost::container::small_vector<backend::Buffer *, 6> buffers;

    Image *source = nullptr, *target = nullptr;
    Box box, source_box;
    std::shared_ptr<void> doomed;

    // A piece's handles are those of whole tiles, so they do not tell what it touches.
    struct Region {
        CtrlRole role;
        Image *image;
        Box box;
    };
    struct {
        std::optional<Block> block;
        std::vector<Region> regions;
    } piece;
};

} // namespace ctrl
