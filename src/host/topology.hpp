// The cores that this process may use, through hwloc.
#pragma once

#include <memory>
#include <string>
#include <vector>

struct hwloc_topology;
struct hwloc_bitmap_s;

namespace ctrl {

// Constant once made, so any thread may use it.
class Topology {
  public:
    Topology();

    // The hardware threads inside the affinity mask and the cgroup: one of each core, then the
    // rest.
    [[nodiscard]] int size() const { return static_cast<int>(places_.size()); }

    // The place on which the calling thread runs, or 0 if it is outside them.
    [[nodiscard]] int current_place() const;

    // Binds the calling thread to one place, or frees it to run on them all.
    void bind(int place) const;
    void unbind() const;

    [[nodiscard]] std::string model() const;
    [[nodiscard]] std::size_t memory() const;

  private:
    struct Place {
        const hwloc_bitmap_s *set;
        int os_index;
        unsigned rank_in_core;
    };

    std::unique_ptr<hwloc_topology, void (*)(hwloc_topology *)> topology_;
    std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_s *)> allowed_;
    std::vector<Place> places_;
};

} // namespace ctrl
