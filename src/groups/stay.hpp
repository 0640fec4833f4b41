// Where a tile has been in a group, and how long it tends to stay before other code uses it.
#pragma once

#include "regions/box.hpp"

namespace ctrl {

// A move to a faster device pays off over the launches that follow. As many are expected as have
// been, which never costs more than twice what foresight would. The issue lock guards it.
class Stay {
  public:
    void add_launch() { current_ += current_ < UINT32_MAX; }
    void end() {
        if (current_ > 0)
            previous_ = current_;
        current_ = 0;
    }

    [[nodiscard]] float expected_launches() const {
        return static_cast<float>(std::max({current_, previous_, std::uint32_t{1}}));
    }

    // Where the latest launch that the group placed used the tile.
    struct Place {
        class Device *device;
        Box box;
    };
    std::vector<Place> places;

  private:
    std::uint32_t current_ = 0, previous_ = 0;
};

} // namespace ctrl
