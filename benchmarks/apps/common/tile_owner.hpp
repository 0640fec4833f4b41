// Frees tiles at the end of a scope.
#pragma once

#include <kernels/types.h>

#include <vector>

namespace bench {

class TileOwner {
  public:
    TileOwner() = default;
    TileOwner(const TileOwner &) = delete;
    TileOwner &operator=(const TileOwner &) = delete;
    ~TileOwner() {
        for (const CtrlTile &tile : tiles_)
            hit_tileFree(tile);
    }

    template <class Tile>
    Tile operator()(Tile tile) {
        tiles_.push_back({tile.data, tile.view});
        return tile;
    }

  private:
    std::vector<CtrlTile> tiles_;
};

} // namespace bench
