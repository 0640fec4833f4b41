// The serial model: plain arrays and index arithmetic, with nothing of libctrl.
#pragma once

#include "support/tiles.hpp"

#include <algorithm>

namespace ctrl::test {

// Some elements of an array: those at offset + index . stride.
struct Window {
    int rank = 1;
    std::int64_t offset = 0;
    Index extents{1, 1, 1, 1};
    Index stride{};

    static Window dense(int rank, const Index &extents) {
        return {rank,
                0,
                extents,
                {extents[1] * extents[2] * extents[3], extents[2] * extents[3], extents[3], 1}};
    }

    [[nodiscard]] Window select(const HitShape &shape) const {
        Window result = *this;
        for (int dim = 0; dim < rank; dim++) {
            const auto [first, last, step] = shape.range[dim];
            result.offset += first * stride[dim];
            result.extents[dim] = last < first ? 0 : (last - first) / step + 1;
            result.stride[dim] *= step;
        }
        return result;
    }

    [[nodiscard]] std::size_t place(const Index &index) const {
        return offset + index[0] * stride[0] + index[1] * stride[1] + index[2] * stride[2] +
               index[3] * stride[3];
    }

    // The places of the elements below `space`, which rise.
    [[nodiscard]] std::vector<std::size_t> places(const Index &space) const {
        std::vector<std::size_t> result;
        result.reserve(size(space));
        for_each_index(space, [&](const Index &index) { result.push_back(place(index)); });
        return result;
    }

    [[nodiscard]] Values read(const Values &array) const {
        Values result;
        result.reserve(size(extents));
        for_each_index(extents, [&](const Index &index) { result.push_back(array[place(index)]); });
        return result;
    }
};

inline bool intersect(const std::vector<std::size_t> &a, const std::vector<std::size_t> &b) {
    return std::any_of(a.begin(), a.end(), [&](std::size_t place) {
        return std::binary_search(b.begin(), b.end(), place);
    });
}

} // namespace ctrl::test
