#include "palette.hpp"

#include <algorithm>

namespace ctrl::cli {
namespace {

// Transfers are warm, and tasks cool.
constexpr std::array task_fills{"#3b6fc4", "#2a9d8f", "#8659b5", "#5a9a3c",
                                "#25457a", "#b8549a", "#3d93b8"};

enum Fixed : Index {
    other,
    upload,
    download,
    copy,
    upkeep,
    compile,
    wait,
    program,
    latency,
    failed
};

} // namespace

Palette::Palette(const Timeline &timeline) : timeline_(timeline) {
    std::map<Index, double> totals;
    for (const Slice &slice : timeline.slices)
        if (slice.category <= Category::host_task)
            totals[slice.name] += static_cast<double>(slice.length());
    std::vector<std::pair<Index, double>> ranked(totals.begin(), totals.end());
    std::ranges::stable_sort(ranked, std::greater{}, &std::pair<Index, double>::second);
    for (Index i = 0; i < std::min(ranked.size(), task_fills.size()); i++) {
        of_name_[ranked[i].first] = i;
        paints_.push_back({timeline.texts[ranked[i].first], task_fills.at(i)});
    }
    first_fixed_ = paints_.size();
    paints_.insert(paints_.end(), {{"other work", "#6b7a8f"},
                                   {"upload", "#f2b53c", true},
                                   {"download", "#e0703a"},
                                   {"copy", "#a9794f"},
                                   {"zero, free", "#a8c3d4", true},
                                   {"compile, load", "#c9b6e0", true},
                                   {"wait", "#d3d8df", true},
                                   {"program", "#99a2ad", true},
                                   {"latency", "#f0a6b4", true},
                                   {"failed", "#d1202f"}});
}

Index Palette::of(const Slice &slice) const {
    if (slice.failed)
        return first_fixed_ + failed;
    if (slice.category <= Category::host_task || slice.category == Category::help)
        if (const auto own = of_name_.find(slice.name); own != of_name_.end())
            return own->second;
    constexpr std::array of_category{other,  other,  upload, download, copy, upkeep,
                                     upkeep, upkeep, other,  compile,  wait, compile};
    static_assert(of_category.size() == trace::category_names.size());
    return first_fixed_ + of_category.at(static_cast<std::size_t>(slice.category));
}

Index Palette::of(const PathStep &step) const {
    if (step.kind == PathStep::Kind::work)
        return of(timeline_.slices[step.slice]);
    return first_fixed_ + (step.kind == PathStep::Kind::latency ? latency : program);
}

} // namespace ctrl::cli
