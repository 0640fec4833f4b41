#include "progress.hpp"

#include "ranks.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace bench {

Progress::Progress(std::string label, int64_t total)
    : label_(std::move(label)), total_(total),
      visible_(isatty(STDERR_FILENO) && !launched_on_ranks()) {}

Progress::~Progress() {
    if (drawn_)
        std::fputs("\r\33[K", stderr);
}

void Progress::advance(int64_t amount) {
    done_ += amount;
    if (!visible_ || clock_.seconds() < next_drawing_)
        return;
    const std::string total = total_ >= done_ ? fmt::format(" of {}", total_) : "";
    std::fputs(fmt::format("\r{} {}{} \33[K", label_, done_, total).c_str(), stderr);
    next_drawing_ = clock_.seconds() + 0.1;
    drawn_ = true;
}

double time_steps(int64_t total, int64_t period, const std::function<void(int64_t)> &take) {
    Progress progress("step", total);
    int64_t stretch = progress.visible() ? period : total;
    const Stopwatch clock;
    for (int64_t left = total; left > 0;) {
        const Stopwatch stretch_clock;
        const int64_t steps = std::min(stretch, left);
        take(steps);
        left -= steps;
        progress.advance(steps);
        if (stretch_clock.seconds() < 0.1)
            stretch *= 4;
    }
    return clock.seconds();
}

} // namespace bench
