#include "check/snapshot.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

namespace ctrl::checker {

template <class Visit>
void Snapshot::for_each_run(Visit &&visit) const {
    const int inner = view_.rank - 1;
    const std::int64_t length = view_.stride[inner] == 1 ? box_.range[inner].count : 1;
    const Extents first = first_of(box_), last = last_of(box_);
    const std::int64_t start = offset_of(first, view_);
    Extents element = first;
    while (element[0] <= last[0]) {
        visit(element, (offset_of(element, view_) - start) * element_size_, length * element_size_);
        element[inner] += length;
        for (int d = inner; d > 0 && element[d] > last[d]; d--) {
            element[d] = first[d];
            element[d - 1]++;
        }
    }
}

Snapshot::Snapshot(const CtrlTile &tile, const Box &box, std::size_t element_size)
    : view_(tile.view), box_(box), element_size_(element_size),
      first_(static_cast<std::byte *>(tile.data) + offset_of(first_of(box), view_) * element_size),
      bytes_((offset_of(last_of(box), view_) - offset_of(first_of(box), view_) + 1) * element_size),
      copy_(std::make_unique_for_overwrite<std::byte[]>(bytes_)) {
    for_each_run([&](const Extents &, std::size_t at, std::size_t bytes) {
        std::memcpy(&copy_[at], first_ + at, bytes);
    });
}

void Snapshot::note(const void *address, CtrlSite site) {
    const std::size_t at = static_cast<const std::byte *>(address) - first_;
    if (at >= bytes_ || std::memcmp(&copy_[at], address, element_size_) != 0)
        return;
    std::call_once(has_sites_, [&] {
        sites_.reset(static_cast<CtrlSite *>(std::calloc(bytes_ / element_size_, sizeof site)));
    });
    if (!sites_)
        return;
    CtrlSite &noted = sites_[at / element_size_];
    std::atomic_ref(noted.file).store(site.file, std::memory_order_relaxed);
    std::atomic_ref(noted.line).store(site.line, std::memory_order_relaxed);
}

std::optional<Snapshot::Change> Snapshot::restore() {
    std::optional<Change> first;
    for_each_run([&](Extents element, std::size_t at, std::size_t bytes) {
        std::byte *now = first_ + at;
        if (std::memcmp(now, &copy_[at], bytes) == 0)
            return;
        const std::size_t same = std::mismatch(now, now + bytes, &copy_[at]).first - now;
        element[view_.rank - 1] += static_cast<std::int64_t>(same / element_size_);
        if (!first)
            first = {element, sites_ ? sites_[(at + same) / element_size_] : CtrlSite{}};
        std::memcpy(now, &copy_[at], bytes);
    });
    return first;
}

} // namespace ctrl::checker
