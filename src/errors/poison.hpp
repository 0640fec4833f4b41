// The regions of one image that a failed request should have written.
//
// Poison is treated as part of the data: requests read and write it when they run, in dependency
// order, and copies carry it. So it reaches exactly what depends on the failure.
#pragma once

#include "errors/failure.hpp"
#include "regions/region_map.hpp"

namespace ctrl {

// Any thread may use it. One lock serves all images, since it is taken only after a failure.
class Poison {
  public:
    explicit Poison(const Extents &extents) : extents_(extents) {}
    Poison(const Poison &) = delete;
    Poison &operator=(const Poison &) = delete;
    ~Poison();

    // False while no image holds any, so that requests need not look.
    static bool anywhere() { return poisoned_images_.load(std::memory_order_relaxed) > 0; }

    [[nodiscard]] FailurePtr find(const Box &box);

    // A null failure cleans the box.
    void set(const Box &box, const FailurePtr &failure);

    void copy(const Box &box, Poison &source);

  private:
    void set_locked(const Box &box, const FailurePtr &failure);

    static inline std::mutex mutex_;
    static inline std::atomic<std::size_t> poisoned_images_{0};

    const Extents &extents_;
    std::unique_ptr<RegionMap<FailurePtr>> regions_; // null while the image is clean
};

} // namespace ctrl
