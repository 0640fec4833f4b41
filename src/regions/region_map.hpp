// A value for every element of a tile, stored once for each region that shares it.
#pragma once

#include "regions/box.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <utility>
#include <vector>

namespace ctrl {

// A tree with one level for each dimension. A node either has one value for all that lies below
// it, or cuts its dimension into intervals; an interval holds one or more interleaved strands, each
// a range with a node of its own. So a whole tile costs one step, and a view a logarithmic search.
//
// Regions with equal values are joined again now and then, at a cost proportional to the splits and
// the extra steps since; a program that keeps to the same views causes neither. If Value has a
// method `settle`, it is called first, to drop what no longer matters.
template <class Value>
class RegionMap {
  public:
    explicit RegionMap(const Extents &extents, Value value = {}) : extents_(extents) {
        root_.value = std::move(value);
    }

    // The value of the whole tile, or null if it may have several.
    [[nodiscard]] Value *uniform() { return root_.parts ? nullptr : &root_.value; }

    // Calls visit(piece, value) for disjoint pieces that make up `box`, in index order.
    template <class Visit>
    void read(const Box &box, Visit &&visit) {
        if (box.elements() == 0)
            return;
        Box piece = box;
        credit_ += depth_of(box);
        read_node(root_, 0, box, piece, visit);
        tidy_if_due();
    }

    // Calls change(value) for each region in `box`, after splitting those that reach outside it.
    template <class Change>
    void update(const Box &box, Change &&change) {
        if (box.elements() == 0)
            return;
        const int depth = depth_of(box);
        credit_ += depth;
        update_node(root_, 0, depth, box, change);
        tidy_if_due();
    }

    void assign(const Box &box, const Value &value) {
        if (depth_of(box) == 0)
            root_ = Node(value);
        else
            update(box, [&](Value &old) { old = value; });
    }

    // How often a region has been split, which copies its value.
    [[nodiscard]] std::size_t splits() const { return splits_; }

    // Joins what can be joined, and returns the number of regions left.
    std::size_t tidy() {
        const std::size_t regions = tidy_node(root_);
        credit_ = full_credit_ = static_cast<std::int64_t>(2 * regions) + minimum_credit;
        splits_at_tidy_ = splits_;
        return regions;
    }

  private:
    struct Strand;
    using Strands = boost::container::small_vector<Strand, 1>;
    struct Parts;

    struct Node {
        Value value{}; // unused if there are parts
        std::unique_ptr<Parts> parts;

        Node() = default;
        explicit Node(Value initial) : value(std::move(initial)) {}
        Node(const Node &other)
            : value(other.value),
              parts(other.parts ? std::make_unique<Parts>(other.parts->intervals) : nullptr) {}
        Node(Node &&) noexcept = default;
        Node &operator=(const Node &other) {
            if (this != &other)
                *this = Node(other);
            return *this;
        }
        Node &operator=(Node &&) noexcept = default;
        ~Node() = default;

        bool operator==(const Node &other) const {
            if (parts && other.parts)
                return parts->intervals == other.parts->intervals;
            return !parts && !other.parts && value == other.value;
        }
    };

    struct Strand {
        Strand(const Range &indices, Node below) : range(indices), node(std::move(below)) {}

        Range range;
        Node node;
        bool operator==(const Strand &) const = default;
    };

    // Keyed by an interval's end, so that upper_bound finds the one that holds an index.
    struct Interval {
        std::int64_t begin;
        Strands strands;
        bool operator==(const Interval &) const = default;
    };
    using Intervals = std::map<std::int64_t, Interval>;
    struct Parts {
        Intervals intervals;
        typename Intervals::iterator recent;

        explicit Parts(Intervals all) : intervals(std::move(all)), recent(intervals.begin()) {}

        // Programs mostly walk through a tile in order, so the search starts where the last ended.
        auto find(std::int64_t index) {
            const bool before = index < recent->second.begin;
            if (before || index >= recent->first) {
                before ? --recent : ++recent;
                if (index < recent->second.begin || index >= recent->first)
                    recent = intervals.upper_bound(index);
            }
            return recent;
        }
    };

    static constexpr std::int64_t minimum_credit = 16384;
    static constexpr std::size_t max_spares = 4096;

    // The number of leading dimensions after which the box takes everything.
    [[nodiscard]] int depth_of(const Box &box) const {
        int depth = max_rank;
        while (depth > 0 && box.range[depth - 1].count == extents_[depth - 1])
            depth--;
        return depth;
    }

    void tidy_if_due() {
        credit_ = std::min(credit_, full_credit_);
        if (credit_ < 0 || splits_ - splits_at_tidy_ > static_cast<std::size_t>(full_credit_))
            tidy();
    }

    template <class Visit>
    void read_node(const Node &node, int dim, const Box &box, Box &piece, Visit &visit) {
        if (!node.parts) {
            visit(std::as_const(piece), node.value);
            return;
        }
        const Range &wanted = box.range[dim];
        for (auto it = node.parts->find(wanted.first);; ++it) {
            for (const Strand &strand : it->second.strands) {
                credit_--;
                piece.range[dim] = intersect(strand.range, wanted);
                if (piece.range[dim].count > 0)
                    read_node(strand.node, dim + 1, box, piece, visit);
            }
            if (it->first > wanted.last())
                break;
        }
        piece.range[dim] = wanted;
    }

    template <class Change>
    void update_node(Node &node, int dim, int depth, const Box &box, Change &change) {
        if (!node.parts) {
            if (dim >= depth) {
                change(node.value);
                return;
            }
            Intervals one;
            one[extents_[dim]].strands.push_back(
                {Range::of(0, extents_[dim]), Node(std::exchange(node.value, {}))});
            node.parts = std::make_unique<Parts>(std::move(one));
        }
        const Range &wanted = box.range[dim];
        const std::int64_t end = wanted.last() + 1;
        Intervals &intervals = node.parts->intervals;
        auto it = node.parts->find(wanted.first);
        if (it->second.begin < wanted.first)
            cut(intervals, it, wanted.first);
        for (;; ++it) {
            if (it->first > end)
                it = node.parts->recent = cut(intervals, it, end);
            Strands &strands = it->second.strands;
            for (std::size_t i = 0, count = strands.size(); i < count; i++) {
                credit_--;
                if (wanted.stride == 1 || narrow(strands, i, wanted))
                    update_node(strands[i].node, dim + 1, depth, box, change);
            }
            if (it->first == end)
                break;
        }
    }

    auto insert(Intervals &intervals, typename Intervals::iterator next, std::int64_t end) {
        if (spares_.empty())
            return intervals.try_emplace(next, end);
        typename Intervals::node_type spare = std::move(spares_.back());
        spares_.pop_back();
        spare.key() = end;
        return intervals.insert(next, std::move(spare));
    }

    void erase(Intervals &intervals, typename Intervals::iterator it) {
        it->second.strands.clear();
        if (auto spare = intervals.extract(it); spares_.size() < max_spares)
            spares_.push_back(std::move(spare));
    }

    // Moves what lies before `position` into a new interval, and returns that.
    auto cut(Intervals &intervals, typename Intervals::iterator it, std::int64_t position) {
        splits_++;
        Interval &rest = it->second;
        const auto before = insert(intervals, it, position);
        before->second.begin = std::exchange(rest.begin, position);
        if (rest.strands.size() == 1) {
            Strand &strand = rest.strands.front();
            const std::int64_t begin = strand.range.first;
            before->second.strands.emplace_back(Range::of(begin, position - begin), strand.node);
            strand.range = Range::of(position, it->first - position);
            return before;
        }
        for (Strand &strand : rest.strands) {
            const Range head = clip(strand.range, 0, position);
            strand.range = clip(strand.range, position, it->first);
            if (head.count > 0)
                before->second.strands.push_back({head, strand.node});
        }
        rest.strands.erase(std::remove_if(rest.strands.begin(), rest.strands.end(),
                                          [](const Strand &s) { return s.range.count == 0; }),
                           rest.strands.end());
        return before;
    }

    // Leaves in strand `i` only what is wanted, and appends the rest. False if nothing is.
    bool narrow(Strands &strands, std::size_t i, const Range &wanted) {
        const Range common = intersect(strands[i].range, wanted);
        if (common.count == 0)
            return false;
        for (const Range &other : subtract(std::exchange(strands[i].range, common), common)) {
            splits_++;
            strands.push_back({other, strands[i].node});
        }
        return true;
    }

    std::size_t tidy_node(Node &node) {
        if (!node.parts) {
            if constexpr (requires { node.value.settle(); })
                node.value.settle();
            return 1;
        }
        std::size_t regions = 0;
        Intervals &intervals = node.parts->intervals;
        for (auto it = intervals.begin(); it != intervals.end(); ++it) {
            Interval &interval = it->second;
            std::size_t found = 0;
            for (Strand &strand : interval.strands)
                found += tidy_node(strand.node);
            Strand &first = interval.strands.front();
            if (std::all_of(interval.strands.begin() + 1, interval.strands.end(),
                            [&](const Strand &other) { return other.node == first.node; })) {
                found /= interval.strands.size();
                interval.strands.erase(interval.strands.begin() + 1, interval.strands.end());
                if (it != intervals.begin() && same_throughout(std::prev(it)->second, first.node)) {
                    interval.begin = std::prev(it)->second.begin;
                    erase(intervals, std::prev(it));
                    found = 0;
                }
                first.range = Range::of(interval.begin, it->first - interval.begin);
            }
            regions += found;
        }
        node.parts->recent = intervals.begin();
        Strands &only = intervals.begin()->second.strands;
        if (intervals.size() == 1 && only.size() == 1 && !only.front().node.parts)
            node = Node(std::move(only.front().node.value));
        return regions;
    }

    static bool same_throughout(const Interval &interval, const Node &node) {
        return interval.strands.size() == 1 && interval.strands.front().node == node;
    }

    Node root_;
    Extents extents_;
    std::vector<typename Intervals::node_type> spares_; // so that cutting seldom allocates
    std::size_t splits_ = 0, splits_at_tidy_ = 0;
    // Steps left until the next tidy. One step for each level of the tree is free.
    std::int64_t credit_ = minimum_credit, full_credit_ = minimum_credit;
};

} // namespace ctrl
