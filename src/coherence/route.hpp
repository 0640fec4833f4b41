// Where a tile has gone after its latest writes. Under the sync policy the request that will read
// it has not been issued yet, so this is all that can start its transfer early.
#pragma once

#include "coherence/coherence.hpp"

#include <optional>

namespace ctrl {

// A guess needs three like writes in a row, so at most one transfer in four is wasted.
class Route {
  public:
    // All of the tile is read there.
    void read(MemoryId memory) {
        if (!unread_ || memory == writer_)
            return;
        Leg &leg = latest();
        leg = {memory, leg.reader == memory ? std::min(leg.repeats + 1, convincing) : 1};
        unread_ = false;
    }

    // Returns the memory that is expected to read it next.
    std::optional<MemoryId> written(MemoryId memory) {
        if (std::exchange(unread_, true))
            latest().repeats = 0;
        writer_ = memory;
        const Leg &leg = latest();
        return leg.repeats == convincing && leg.reader != memory ? std::optional(leg.reader)
                                                                 : std::nullopt;
    }

  private:
    static constexpr int convincing = 3;

    struct Leg {
        MemoryId reader = host_memory;
        int repeats = 0;
    };

    Leg &latest() { return writer_ == host_memory ? from_host_ : from_device_; }

    Leg from_host_, from_device_;
    MemoryId writer_ = host_memory;
    bool unread_ = false; // by another memory, since the last write
};

} // namespace ctrl
