#include "errors/poison.hpp"

namespace ctrl {

Poison::~Poison() {
    if (regions_)
        poisoned_images_--;
}

FailurePtr Poison::find(const Box &box) {
    const std::lock_guard lock(mutex_);
    FailurePtr found;
    if (regions_)
        regions_->read(box, [&](const Box &, const FailurePtr &failure) {
            if (!found)
                found = failure;
        });
    return found;
}

void Poison::set(const Box &box, const FailurePtr &failure) {
    const std::lock_guard lock(mutex_);
    set_locked(box, failure);
}

void Poison::copy(const Box &box, Poison &source) {
    const std::lock_guard lock(mutex_);
    if (source.regions_)
        source.regions_->read(
            box, [&](const Box &piece, const FailurePtr &failure) { set_locked(piece, failure); });
    else
        set_locked(box, nullptr);
}

void Poison::set_locked(const Box &box, const FailurePtr &failure) {
    if (!regions_) {
        if (!failure)
            return;
        regions_ = std::make_unique<RegionMap<FailurePtr>>(extents_);
        poisoned_images_++;
    }
    regions_->assign(box, failure);
    if (const FailurePtr *all = regions_->uniform(); all && !*all) {
        regions_.reset();
        poisoned_images_--;
    }
}

} // namespace ctrl
