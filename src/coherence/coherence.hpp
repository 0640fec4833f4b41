// The coherence protocol: which memories hold each region of a tile, and what must move.
//
//   read in M      a region that M lacks is zeroed there if it reads as zeros, and is otherwise
//                  copied from a holder; M becomes a holder too
//   write in M     as a read, since elements left unwritten keep their values; then M is the only
//                  holder
//   replace in M   M is the only holder, and nothing moves
//   discard        the region reads as zeros, and has no holder
//   evict from M   what M alone holds is copied to the host; then M holds nothing
//
// The state is that after all requests issued so far, whether or not they have run.
#pragma once

#include "regions/region_map.hpp"

#include <vector>

namespace ctrl {

// Memory 0 is the host's. A set of memories is a mask with a bit for each.
using MemoryId = int;
using MemorySet = std::uint64_t;
inline constexpr MemoryId host_memory = 0;
inline constexpr int max_memories = 64;

constexpr MemorySet only(MemoryId memory) {
    return MemorySet{1} << memory;
}

// A region that a memory lacks, and where it can be had. With no holders it is to be zeroed.
struct Missing {
    Box box;
    MemorySet holders;
};

class Coherence {
  public:
    Coherence(const Extents &extents, MemorySet holders, bool zeros)
        : regions_(extents, {holders, zeros}) {}

    // The fast path: whether a read or write of any region would move and change nothing.
    [[nodiscard]] bool settled(MemoryId memory, bool write) {
        const State *state = regions_.uniform();
        if (write)
            return state && *state == State{only(memory), false};
        return ((state ? state->holders : everywhere_) & only(memory)) != 0;
    }

    [[nodiscard]] bool surely_holds_nothing(MemoryId memory) {
        const State *state = regions_.uniform();
        return state && !(state->holders & only(memory));
    }

    [[nodiscard]] std::vector<Missing> missing(MemoryId memory, const Box &box);

    [[nodiscard]] bool reads_as_zeros(const Box &box);
    [[nodiscard]] bool holds_any(MemoryId memory, const Box &box);
    // What would be lost with `memory`, now that those in `lost` are.
    [[nodiscard]] std::vector<Box> held_only_by(MemoryId memory, MemorySet lost, const Box &box);

    // What was missing has been, or will be, brought to `memory`.
    void fetched(MemoryId memory, const Box &box);
    void fetched_everything(MemoryId memory) { everywhere_ |= only(memory); }
    void written(MemoryId memory, const Box &box) {
        if (!settled(memory, true))
            assign(box, {only(memory), false});
    }
    void discarded(const Box &box);
    void evicted(MemoryId memory, const Box &box);

    // Makes `memory` lack what the host holds of the box, so that a read copies it again.
    void prefer_host_to(MemoryId memory, const Box &box);

  private:
    struct State {
        MemorySet holders = 0;
        bool zeros = false; // nothing has written it since it was made or discarded
        bool operator==(const State &) const = default;
    };

    void assign(const Box &box, const State &state);
    void keep_everywhere(MemorySet memories);

    RegionMap<State> regions_;
    MemorySet everywhere_ = 0; // while there are several regions: memories known to hold them all
};

} // namespace ctrl
