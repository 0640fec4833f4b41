// A tile that an interpreter holds. It owns its memory, so no array of the language's is ever left
// in a device's hands, and it may be collected with work in flight.
#pragma once

#include <ctrl/interpreter/language.hpp>
#include <ctrl/transfer.h>

#include <algorithm>
#include <memory>

namespace ctrl::interpreter {

class Tile {
  public:
    // Zeros. A shape of no dimensions gives one element.
    Tile(const CtrlType &type, const Shape &shape) : type_(&type) {
        HitShape ranges = hitNewShapeSize(1);
        for (size_t d = 0; d < shape.size(); d++) {
            ranges.rank = static_cast<int>(d) + 1;
            ranges.range[d] = ctrl_range(0, shape[d] - 1, 1);
        }
        handle_ = checked(ctrl_tile_new(nowhere, type_, ranges));
        owner_ = std::make_shared<Owner>(handle_);
    }

    // A copy of `values`, whose element (i, j) becomes hit(tile, i - 1, j - 1).
    static Tile of(const Array &values, const CtrlType &type) {
        Tile tile(type, shape_of(values));
        tile.fill(values);
        return tile;
    }

    [[nodiscard]] const CtrlType &type() const { return *type_; }
    [[nodiscard]] CtrlArray array() const { return ctrl_array_of_tile(handle_, type_); }
    [[nodiscard]] Shape shape() const { return shape_of(array()); }
    [[nodiscard]] bool is_view() const { return handle_.view.selected; }
    [[nodiscard]] CtrlArgument argument() const { return {type_, nullptr, handle_}; }

    // A view, which keeps the whole alive. A subscript that was left out takes every index. One
    // subscript serves for a row or a column.
    [[nodiscard]] Tile select(std::vector<Array> subscripts) const {
        const Shape extents = shape();
        const auto longest = std::max_element(extents.begin(), extents.end());
        if (subscripts.size() == 1 && *longest == count_of(array())) {
            subscripts.resize(extents.size());
            std::swap(subscripts[0], subscripts[longest - extents.begin()]);
        }
        if (subscripts.size() != extents.size())
            throw Error("the tile has " + std::to_string(extents.size()) +
                        " dimensions: give a subscript for each");
        HitShape ranges{static_cast<int>(extents.size()), {}};
        for (size_t d = 0; d < extents.size(); d++)
            ranges.range[d] = range_of(subscripts[d], extents[d]);
        Tile view = *this;
        view.handle_ = checked(ctrl_tile_select(nowhere, type_, handle_, ranges));
        return view;
    }

    void written_by(PCtrl ctrl) const { owner_->writer = ctrl; }

    // Waits for this tile alone, whose array() may then be read. The devices' copies stay valid.
    void fetch(Language &language, PCtrl otherwise) const {
        // A controller goes on reporting its failure until that is met through itself.
        PCtrl ctrl = owner_->writer ? owner_->writer : otherwise;
        language.wait([&](double seconds) {
            return ctrl_await_tiles(nowhere, ctrl, &handle_, 1, false, seconds);
        });
        check(ctrl_read_tiles(nowhere, ctrl, &handle_, 1));
    }

    Array read(Language &language, PCtrl otherwise, const std::string &name) const {
        fetch(language, otherwise);
        return language.copy_of(name, array());
    }

    // A single value goes to every element, and a vector fills column by column. It passes through
    // a second tile, so that a refused value changes nothing and work in flight is not waited for.
    void write(PCtrl ctrl, Array values) const {
        if (count_of(values) == 1) {
            values.convert_to(Tile(*type_, {}).array());
            values.rank = handle_.view.rank;
            std::copy_n(handle_.view.card, CTRL_MAX_RANK, values.shape);
            std::fill_n(values.stride, CTRL_MAX_RANK, 0);
        } else if (std::count(values.shape, values.shape + values.rank, count_of(array())) > 0 &&
                   count_of(values) == count_of(array())) {
            static_cast<CtrlArray &>(values) = ctrl_array(
                values.data, values.type, handle_.view.rank, handle_.view.card, values.flags);
        }
        const Tile staged(*type_, shape());
        staged.fill(values);
        copy(ctrl, staged);
    }

    void copy(PCtrl ctrl, const Tile &from) const {
        const CtrlTile both[] = {handle_, from.handle_};
        check(ctrl_host_copy(nowhere, ctrl, both, 2));
    }

    // Only for a tile that no request has used yet.
    void fill(const Array &values) const {
        ctrl_tile_take(nowhere, handle_, false);
        values.convert_to(array());
    }

  private:
    struct Owner {
        explicit Owner(const CtrlTile &whole) : whole(whole) {}
        Owner(const Owner &) = delete;
        Owner &operator=(const Owner &) = delete;
        ~Owner() {
            const Hosted hosted;
            ctrl_free(nowhere, nullptr, &whole, 1);
        }

        CtrlTile whole;
        PCtrl writer = nullptr;
    };

    static CtrlTile checked(const CtrlTile &made) {
        check(made.view.rank > 0 ? CTRL_OK : Ctrl_LastStatus());
        return made;
    }

    static HitRange range_of(const Array &subscript, int64_t extent) {
        if (!subscript.object)
            return ctrl_range(0, extent - 1, 1);
        const std::vector<int64_t> indices = subscript.integers();
        for (size_t i = 0; i < indices.size(); i++) {
            if (indices[i] < 1 || indices[i] > extent)
                throw Error(subscript.name + ": the index " + std::to_string(indices[i]) +
                            " is outside 1 to " + std::to_string(extent));
            if (i > 0 &&
                indices[i] - indices[i - 1] != std::max<int64_t>(indices[1] - indices[0], 1))
                throw Error(subscript.name + ": a view's indices must rise in equal steps");
        }
        if (indices.empty())
            return ctrl_range(0, -1, 1);
        return ctrl_range(indices[0] - 1, indices.back() - 1,
                          indices.size() > 1 ? indices[1] - indices[0] : 1);
    }

    const CtrlType *type_;
    CtrlTile handle_;
    std::shared_ptr<Owner> owner_;
};

} // namespace ctrl::interpreter
