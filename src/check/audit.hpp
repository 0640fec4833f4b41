// What a running task may do to its tiles, and the findings when it does otherwise. A finding is
// thrown, through the user's code, before the access is made.
#pragma once

#include "check/snapshot.hpp"
#include "pieces/reach.hpp"
#include "queue/request.hpp"

namespace ctrl::checker {

// One request's tiles. Its threads share it.
class Audit {
  public:
    struct Tile {
        const CtrlParameter &parameter;
        CtrlTile handle;
        std::size_t element_size;
        Reach reach;
        Box held;                           // less than the whole for a block of a launch
        std::unique_ptr<Snapshot> snapshot; // of an IN tile that no other argument writes
    };

    explicit Audit(const Request &request);

    // For each parameter; nothing for a value.
    [[nodiscard]] std::span<const std::optional<Tile>> tiles() const { return tiles_; }

    // Once the task has ended. If it changed an IN tile, this undoes that, and throws.
    void check_inputs();

  private:
    CtrlSite definition_;
    std::vector<std::optional<Tile>> tiles_;
};

// One hit() or hitGet().
struct Hit {
    enum class Use : std::uint8_t { read, write, unknown };

    CtrlSite site;
    Use use;
    Indices indices;
};

// Whoever is running the user's code on this thread: a task, or one thread of a kernel.
class Actor {
  public:
    explicit Actor(const Audit &audit) : audit_(audit) { resume(); }
    ~Actor() { current_ = nullptr; }
    Actor(const Actor &) = delete;

    static const Actor *current() { return current_; }
    void resume() const { current_ = this; }

    // Each returns the element's offset. The first is for a body that the checker has compiled, and
    // the second for code built with CTRL_CHECKED, which may have selected a view.
    [[nodiscard]] std::int64_t offset(int parameter, const Hit &hit) const;
    [[nodiscard]] std::int64_t offset(const CtrlTile &tile, const Hit &hit) const;

    std::optional<CtrlIndex> thread;
    int rank = 1; // of the thread space
    // The threads whose declared reach it may use, which a cut never parts: itself, or its group.
    Block team{};
    bool extra = false; // it lies outside the space, and runs for the sake of barriers

  private:
    [[nodiscard]] std::string who() const;
    [[nodiscard]] Extents element(const Audit::Tile &tile, const Hit &hit) const;
    [[nodiscard]] bool may_reach(const Audit::Tile &tile, const Extents &element,
                                 const Hit &hit) const;
    [[noreturn]] void refuse_reach(const Audit::Tile &tile, const Hit &hit) const;

    static inline thread_local const Actor *current_ = nullptr;
    const Audit &audit_;
};

} // namespace ctrl::checker
