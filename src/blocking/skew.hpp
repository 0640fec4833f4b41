// An order in which the threads of several launches can run together, so that each part of the data
// takes all of them while it is in a core's cache. Pure.
//
// Each launch has a skew in the first two dimensions. A thread conflicts only with those of an
// earlier launch that lie within the difference of their skews. So a sweep is safe in which each
// launch trails by its skew, and so is a slab from which each launch leaves out its skew at both
// ends. The slabs are independent, and so are the gaps between them, which run afterwards.
#pragma once

#include "pieces/block.hpp"
#include "regions/box.hpp"

#include <functional>

namespace ctrl {

// What a launch does with one tile.
struct Use {
    const void *image;
    Box box;
    bool write;
    // How far from a thread's index it is touched. Negative if anywhere.
    std::array<std::int64_t, 2> halo;
    std::size_t bytes;

    [[nodiscard]] bool meets(const Use &other) const {
        return image == other.image && overlap(box, other.box);
    }
};

class Skew {
  public:
    // For thread spaces of this rank, on so many cores with a cache of this size each.
    Skew(int rank, int cores, std::size_t cache_bytes)
        : rank_(rank), cores_(cores), cache_bytes_(cache_bytes) {}

    // Appends a launch, unless its order cannot be proved or it would not fit. After a refusal no
    // other may be added.
    bool add(const CtrlIndex &count, std::vector<Use> uses);

    [[nodiscard]] std::size_t size() const { return launches_.size(); }
    // Whether the later launch is given anything that the earlier one writes.
    [[nodiscard]] bool feeds(std::size_t earlier, std::size_t later) const;

    // Each calls visit(launch, block) in a safe order. Gap i lies after slab i.
    using Visit = std::function<void(std::size_t, const Block &)>;
    [[nodiscard]] std::int64_t slabs() const { return plan_.slabs; }
    void visit_slab(std::int64_t slab, const Visit &visit) const;
    void visit_gap(std::int64_t gap, const Visit &visit) const;

  private:
    using Pair = std::array<std::int64_t, 2>;

    struct Launch {
        CtrlIndex count;
        std::vector<Use> uses;
        Pair skew;
    };
    struct Plan {
        Axes extent{}; // of all the spaces
        Pair skew{};   // the largest
        std::int64_t slabs = 0, band = 0, strip = 0;
    };
    // From `begin` up to `end` in the first dimension. Each moves by its slope times the skew.
    struct Region {
        std::int64_t begin, begin_slope, end, end_slope;
    };

    [[nodiscard]] std::optional<Plan> make_plan() const;
    [[nodiscard]] double row_bytes() const;
    [[nodiscard]] std::int64_t cut(std::int64_t index) const;
    void sweep(const Region &region, const Visit &visit) const;

    int rank_, cores_;
    std::size_t cache_bytes_;
    std::vector<Launch> launches_;
    Plan plan_;
};

} // namespace ctrl
