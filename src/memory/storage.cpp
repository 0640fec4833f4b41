#include "memory/storage.hpp"

#include "devices/device.hpp"

namespace ctrl {
namespace {

std::unique_ptr<HostBlock> host_block(HostCache &cache, const Geometry &geometry) {
    const std::size_t bytes = size_class(geometry.bytes());
    if (auto kept = cache.take(bytes))
        return kept;
    try {
        return std::make_unique<HostBlock>(bytes);
    } catch (const Error &) {
        if (!cache.shrink_to(0))
            throw;
    }
    return std::make_unique<HostBlock>(bytes);
}

} // namespace

// A block that was kept holds another tile's data, so then the host does not yet hold the zeros.
Storage::Storage(const Geometry &layout, std::unique_ptr<HostBlock> block, HostCache *cache,
                 CtrlSite made_at)
    : geometry(layout), site(made_at), cache_(cache),
      host_twin_users_(wrapped() ? TwinUsers::nobody : TwinUsers::anyone),
      coherence(geometry.extents(), block->worth_keeping() ? 0 : only(host_memory), !wrapped()) {
    places_.push_back(Place{std::make_unique<Image>(*this, std::move(block), cache)});
    home_ = &host_image();
}

Storage::Storage(const Geometry &layout, HostCache &cache, CtrlSite made_at)
    : Storage(layout, host_block(cache, layout), &cache, made_at) {}

Storage::Storage(const Geometry &layout, std::byte *address, CtrlSite made_at)
    : Storage(layout, std::make_unique<HostBlock>(address, layout.bytes()), nullptr, made_at) {}

Image &Storage::image_on(Device &device) {
    Image *image = find_image(device.memory);
    return image ? *image : add_image(device, device.allocate(geometry.bytes()));
}

Image &Storage::add_image(Device &device, std::unique_ptr<backend::Buffer> buffer) {
    places_.push_back(Place{std::make_unique<Image>(*this, device, std::move(buffer))});
    return *places_.back().current;
}

std::unique_ptr<Image> Storage::remove_image(Image &image, const Ticket &after) {
    std::erase_if(removals_, [](const Ticket &ticket) { return !ticket.pending(); });
    removals_.push_back(after);
    const auto place = place_of(image);
    std::unique_ptr<Image> removed = std::move(place->current);
    places_.erase(place);
    return removed;
}

Storage::Places::iterator Storage::place_of(const Image &image) {
    return std::ranges::find_if(places_,
                                [&](const Place &one) { return one.current.get() == &image; });
}

void Storage::Refund::operator()(Device *owner) const {
    owner->twin_bytes -= bytes;
}

Image &Storage::rename(Image &image, Device &owner) {
    Place &place = *place_of(image);
    if (!place.twin) {
        const std::size_t bytes = size_class(geometry.bytes());
        if (!owner.has_room_for_twin(bytes))
            return image;
        try {
            place.twin =
                image.device
                    ? std::make_unique<Image>(*this, owner, owner.allocate(geometry.bytes()))
                    : std::make_unique<Image>(*this, host_block(*cache_, geometry), cache_);
        } catch (const Error &) {
            return image; // a twin only saves time
        }
        owner.twin_bytes += bytes;
        place.twin_payer = {&owner, {bytes}};
    }
    std::swap(place.current, place.twin);
    return *place.current;
}

void Storage::return_home(TwinUsers from_now) {
    host_twin_users_ = std::max(host_twin_users_, from_now);
    if (&host_image() != home_)
        std::swap(places_.front().current, places_.front().twin);
}

void Storage::find_users(Predecessors &found) {
    for (const Ticket &removal : removals_)
        found.add(removal);
    for (const Place &place : places_)
        for (Image *image : {place.current.get(), place.twin.get()})
            if (image)
                image->tracker.users(geometry.whole(), found);
}

void Storage::find_users_of_twins(Predecessors &found) {
    for (const Place &place : places_)
        if (place.twin && place.twin->device)
            place.twin->tracker.users(geometry.whole(), found);
}

bool Storage::drop_idle_twins(Predecessors &scratch) {
    scratch.restart(nullptr);
    find_users_of_twins(scratch);
    bool any = false;
    for (Place &place : places_) {
        if (place.twin && place.twin->device && scratch.distinct().empty()) {
            place.twin.reset();
            place.twin_payer.reset();
            any = true;
        }
    }
    return any;
}

} // namespace ctrl
