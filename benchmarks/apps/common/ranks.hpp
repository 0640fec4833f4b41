// What an application needs to run under mpirun as it does alone. libctrl-mpi is loaded only then,
// so a machine with no MPI can run the same executable.
#pragma once

#include "controllers.hpp"

#include <ctrl/tile.h>

#include <span>
#include <vector>

namespace bench {

// Whether a launcher has started this process as one of several.
bool launched_on_ranks();

// As OpenControllers, but distributed if the process is one of several.
struct RankControllers : Controllers, boost::noncopyable {
    RankControllers(const std::string &spec, CtrlPolicy policy);
    ~RankControllers();
};

// 1 for an ordinary controller.
int ranks_of(PCtrl ctrl);
// Whether this is the rank that reads, checks and writes files.
bool leads(PCtrl ctrl);

// The rows of a tile that this rank holds, for the host to write.
template <class T>
struct OwnRows {
    int64_t first, end;
    T *data;
};
OwnRows<void> own_rows_of(PCtrl ctrl, const CtrlTile &tile);

template <class Tile>
auto own_rows(PCtrl ctrl, const Tile &tile) {
    using T = std::remove_pointer_t<decltype(tile.data)>;
    const auto [first, end, data] = own_rows_of(ctrl, {tile.data, tile.view});
    return OwnRows<T>{first, end, static_cast<T *>(data)};
}

// Between a dense tile and an array that only the leading rank has.
void load_bytes(PCtrl ctrl, const CtrlTile &tile, const void *values, size_t element_size);
void store_bytes(PCtrl ctrl, const CtrlTile &tile, void *values, size_t element_size);

template <class Tile, class T>
void load(PCtrl ctrl, const Tile &tile, const std::vector<T> &values) {
    load_bytes(ctrl, {tile.data, tile.view}, values.data(), sizeof(T));
}

// A dense tile's elements on the leading rank, until the next request on the tile.
template <class T>
class Whole {
  public:
    template <class Tile>
    Whole(PCtrl ctrl, const Tile &tile) {
        const size_t count = leads(ctrl) ? tile.view.last + 1 : 0;
        if (ranks_of(ctrl) == 1) {
            values_ = {&hitGet(tile, 0), count};
        } else {
            gathered_.resize(count);
            store_bytes(ctrl, {tile.data, tile.view}, gathered_.data(), sizeof(T));
            values_ = gathered_;
        }
    }
    Whole(const Whole &) = delete;
    Whole &operator=(const Whole &) = delete;

    std::span<const T> values() const { return values_; }
    const T *data() const { return values_.data(); }

  private:
    std::vector<T> gathered_;
    std::span<const T> values_;
};

} // namespace bench
