// The runtime's own tiles, which a cut launch uses for windows and partial results.
#pragma once

#include "runtime/call.hpp"

namespace ctrl {

// What one launch has borrowed. The tiles are kept for later launches, and their trackers order
// the uses, so that nothing waits for one to be free. It is void once the lock has been released.
class ScratchTiles {
  public:
    explicit ScratchTiles(Call &call) : call_(call) {}

    // Its content is unspecified. `user` keeps apart those of different devices. Up to `spares`
    // more are made rather than one taken that is still in use.
    CtrlTile borrow(const Device *user, int rank, const Extents &extents, std::size_t element_size,
                    int spares = 0);

    // Ends the loans, and frees the tiles that have long been idle. It may release the lock.
    void give_back();

  private:
    Call &call_;
    std::size_t borrowed_ = 0; // they are the last of the runtime's list
};

} // namespace ctrl
