#include "himeno_case.hpp"

#include <apps/common/stopwatch.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace bench {

HimenoCase::HimenoCase(PCtrl ctrl, const std::string &size, int64_t steps)
    : steps_(steps), himeno_(ctrl, himeno_problem(size, true)),
      start_(&hitGet(himeno_.p, 0), &hitGet(himeno_.p, 0) + points_),
      reference_(himeno_.problem, start_.data(), &hitGet(himeno_.coefficients, 0), steps) {}

std::vector<int64_t> HimenoCase::sizes() const {
    return {himeno_.problem.planes, himeno_.problem.rows, himeno_.problem.cols, steps_};
}

std::string HimenoCase::input() const {
    const HimenoProblem &size = himeno_.problem;
    std::string packed(bytes_of(start_.data(), points_));
    for (int64_t plane = 0; plane < size.planes * HIMENO_ARRAYS; plane++)
        packed +=
            bytes_of(&hitGet(himeno_.coefficients, plane * size.pitch()), size.rows * size.cols);
    return packed;
}

// The input is on the device before the clock starts.
double HimenoCase::run() {
    std::ranges::copy(start_, hit_tileData(himeno_.p));
    Ctrl_MoveTo(himeno_.ctrl, himeno_.p);
    Ctrl_GlobalSync(himeno_.ctrl);
    const Stopwatch clock;
    for (int64_t step = 0; step < steps_; step++)
        himeno_.step();
    Ctrl_GlobalSync(himeno_.ctrl);
    return clock.seconds();
}

Case HimenoCase::against(std::vector<Peer> peers) {
    const auto result = [this] {
        return std::string(bytes_of(&hitGet(himeno_.p, 0), points_)) +=
               bytes_of(&hitGet(himeno_.gosa, 0), 1);
    };
    const auto check = [this](std::string_view bytes) {
        const auto *values = values_in<float>(bytes, points_ + 1);
        reference_.check(values, values[points_]);
    };
    const HimenoProblem &size = himeno_.problem;
    const std::string name = fmt::format("Himeno {}x{}x{}", size.planes, size.rows, size.cols);
    return {name, steps_, "step", {[this] { return run(); }, result}, std::move(peers), check};
}

} // namespace bench
