// The colours of a timeline's slices.
#pragma once

#include "critical_path.hpp"

#include <map>

namespace ctrl::cli {

struct Paint {
    std::string label;
    const char *fill;
    bool dark_text = false;
};

// The tasks that take the most time get a colour each. A paint is named by its index.
class Palette {
  public:
    explicit Palette(const Timeline &timeline);

    [[nodiscard]] Index of(const Slice &slice) const;
    [[nodiscard]] Index of(const PathStep &step) const;
    [[nodiscard]] const std::vector<Paint> &paints() const { return paints_; }

  private:
    const Timeline &timeline_;
    std::vector<Paint> paints_;
    std::map<Index, Index> of_name_;
    Index first_fixed_;
};

} // namespace ctrl::cli
