// What it costs to issue a launch while the runtime holds many of something.
#pragma once

#include <apps/common/controllers.hpp>
#include <apps/common/tile_owner.hpp>

namespace bench {

enum class Crowd { tiles, views, pending_readers };

// Every launch reads one shared tile, behind a host task that holds it, so that nothing runs while
// the clock does.
class SubmitLoad {
  public:
    static constexpr int batch = 1024;
    // With the batch, this must fit a controller's queue.
    static constexpr int64_t most_readers = 14'336;

    SubmitLoad(Controllers ctrl, Crowd crowd, int64_t count);

    // Returns the seconds that it took to issue one batch.
    double run();

  private:
    // However many there are, a batch updates this many of them, evenly spaced.
    static constexpr int64_t used = 16;

    void issue(int64_t launches);

    Controllers ctrl_;
    int64_t readers_;
    TileOwner own_;
    HitTile_float shared_;
    std::vector<HitTile_float> targets_;
};

// Issues the least that a launch can be: sum[0] += term[0].
void launch_add(PCtrl ctrl, const HitTile_float &term, const HitTile_float &sum);

} // namespace bench
