// All that the runtime holds for one tile: an image in each memory that has used it.
//
// A memory may hold a second image, the twin. A copy that replaces the whole tile goes into the
// twin instead of waiting for the users of the current image, and the two change places. So a loop
// that is written with one buffer overlaps like one written with two.
#pragma once

#include "coherence/route.hpp"
#include "groups/stay.hpp"
#include "memory/geometry.hpp"
#include "memory/image.hpp"

namespace ctrl {

// The issue lock guards all that is not constant.
class Storage {
  public:
    // A tile that reads as zeros.
    Storage(const Geometry &layout, HostCache &cache, CtrlSite made_at);
    // A tile over the user's memory.
    Storage(const Geometry &layout, std::byte *address, CtrlSite made_at);

    [[nodiscard]] bool wrapped() const { return !cache_; }

    [[nodiscard]] bool has_device_image() const { return places_.size() > 1; }

    // The host image whose address the user's handles hold.
    [[nodiscard]] Image &home() const { return *home_; }
    [[nodiscard]] Image &host_image() const { return *places_.front().current; }

    // The image that a device's kernels use. It is made on first use, which may throw.
    Image &image_on(Device &device);
    Image &add_image(Device &device, std::unique_ptr<backend::Buffer> buffer);
    [[nodiscard]] Image *find_image(MemoryId memory) const {
        for (const Place &place : places_)
            if (place.current->memory == memory)
                return place.current.get();
        return nullptr;
    }

    // Gives up a device's image, which has no twin. It is in use until `after` has ended.
    std::unique_ptr<Image> remove_image(Image &image, const Ticket &after);

    // Makes the twin of `image` current and returns it, or returns `image` if there can be none.
    // `owner` is the device whose budget for twins pays.
    Image &rename(Image &image, Device &owner);

    // Who may be given the host's twin. Once the user has seen `home`, the user's code gets no
    // other.
    enum class TwinUsers : std::uint8_t { anyone, runtime, nobody };
    [[nodiscard]] TwinUsers host_twin_users() const { return host_twin_users_; }

    // Makes `home` the host's current image, and narrows who may be given the twin.
    void return_home(TwinUsers from_now);

    template <class Visit>
    void for_each_current(Visit &&visit) {
        for (const Place &place : places_)
            visit(*place.current);
    }

    // Finds the requests that use any image, or only the devices' twins.
    void find_users(Predecessors &found);
    void find_users_of_twins(Predecessors &found);

    // Frees the devices' twins that nothing uses. False if there were none.
    bool drop_idle_twins(Predecessors &scratch);

    const Geometry geometry;
    const CtrlSite site;
    History empty_accesses;
    Stay stay;
    Route route;

  private:
    struct Refund {
        std::size_t bytes;
        void operator()(Device *owner) const;
    };
    struct Place {
        std::unique_ptr<Image> current, twin{};
        std::unique_ptr<Device, Refund> twin_payer{nullptr, {0}};
    };

    using Places = boost::container::small_vector<Place, 2>;

    Storage(const Geometry &layout, std::unique_ptr<HostBlock> block, HostCache *cache,
            CtrlSite made_at);

    Places::iterator place_of(const Image &image);

    HostCache *const cache_;
    Places places_; // the host's first
    Image *home_;
    std::vector<Ticket> removals_; // of images, which refer to this
    TwinUsers host_twin_users_;

  public:
    Coherence coherence;
};

} // namespace ctrl
