// Reading a few elements of a tile that no view describes, without copying all the others.
#pragma once

#include <ctrl/interpreter/tile.hpp>

#include <optional>

namespace ctrl::interpreter {

// From 0, or nothing unless they are whole numbers from 1 to `extent`. None given stands for all.
inline std::optional<std::vector<int64_t>> indices_in(const Array &subscript, int64_t extent) try {
    std::vector<int64_t> indices =
        subscript.object ? subscript.integers() : std::vector<int64_t>(extent);
    for (size_t i = 0; i < indices.size(); i++) {
        if (subscript.object && (indices[i] < 1 || indices[i] > extent))
            return {};
        indices[i] = subscript.object ? indices[i] - 1 : static_cast<int64_t>(i);
    }
    return indices;
} catch (const Error &) {
    return {};
}

// The elements at every combination of the subscripts, of which there is one for each dimension,
// or a single one that counts column by column. Nothing if the language's own indexing of the whole
// must decide, or would be as fast.
inline std::optional<Array> pick(Language &language, PCtrl otherwise, const Tile &tile,
                                 const std::vector<Array> &subscripts) {
    const CtrlArray whole = tile.array();
    const int rank = static_cast<int>(subscripts.size());
    if (rank != 1 && rank != whole.rank)
        return {};
    const int64_t most = std::max<int64_t>(count_of(whole) / 16, 256);

    Shape shape;
    std::vector<int64_t> offsets{0}; // in bytes, and the first subscript is the fastest
    for (int d = 0; d < rank; d++) {
        const int64_t extent = rank == 1 ? count_of(whole) : whole.shape[d];
        shape.push_back(subscripts[d].object ? count_of(subscripts[d]) : extent);
        if (shape[d] == 0 || shape[d] > most / static_cast<int64_t>(offsets.size()))
            return {};
        const auto indices = indices_in(subscripts[d], extent);
        if (!indices)
            return {};
        std::vector<int64_t> more;
        for (int64_t index : *indices) {
            int64_t step = 0;
            for (int axis = d; index > 0; index /= whole.shape[axis++])
                step += index % whole.shape[axis] * whole.stride[axis];
            for (const int64_t offset : offsets)
                more.push_back(offset + step);
        }
        offsets = std::move(more);
    }

    tile.fetch(language, otherwise);
    const size_t size = whole.type->size;
    std::vector<char> picked(offsets.size() * size);
    for (size_t i = 0; i < offsets.size(); i++)
        std::copy_n(static_cast<const char *>(whole.data) + offsets[i], size, &picked[i * size]);
    return language.copy_of(
        "tile", ctrl_array(picked.data(), whole.type, rank, shape.data(), CTRL_ARRAY_COLUMN_MAJOR));
}

} // namespace ctrl::interpreter
