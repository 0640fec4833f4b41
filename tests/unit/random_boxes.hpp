// Seeded boxes, and the plain sets of elements that the tests compare them with.
#pragma once

#include "regions/box.hpp"

#include <random>
#include <vector>

namespace ctrl::test {

class RandomBoxes {
  public:
    explicit RandomBoxes(unsigned seed) : engine_(seed) {
        const int rank = static_cast<int>(below(max_rank)) + 1;
        for (int d = 0; d < rank; d++)
            extents[d] = 1 + below(rank == 1 ? 90 : 24 / rank);
    }

    std::int64_t below(std::int64_t limit) { return static_cast<std::int64_t>(engine_() % limit); }

    Range range(std::int64_t extent) {
        if (below(4) == 0)
            return Range::of(0, extent);
        const std::int64_t first = below(extent);
        const std::int64_t stride = below(2) ? 1 : 1 + below(7);
        return Range::of(first, 1 + below((extent - first - 1) / stride + 1), stride);
    }

    Box box() {
        Box result;
        for (int d = 0; d < max_rank; d++)
            result.range[d] = range(extents[d]);
        return result;
    }

    // Row-major positions, in order.
    [[nodiscard]] std::vector<std::int64_t> elements(const Box &box) const {
        std::vector<std::int64_t> positions{0};
        for (int d = 0; d < max_rank; d++) {
            std::vector<std::int64_t> next;
            for (const std::int64_t position : positions)
                for (std::int64_t i = 0; i < box.range[d].count; i++)
                    next.push_back(position * extents[d] + box.range[d].at(i));
            positions = next;
        }
        return positions;
    }

    [[nodiscard]] std::size_t size() const { return Box::whole(extents).elements(); }

    Extents extents{1, 1, 1, 1};

  private:
    std::mt19937 engine_;
};

} // namespace ctrl::test
