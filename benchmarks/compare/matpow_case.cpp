#include "matpow_case.hpp"

#include <apps/common/stopwatch.hpp>
#include <apps/matpow/input.hpp>
#include <apps/matpow/products.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace bench {

MatPowCase::MatPowCase(Controllers ctrl, int64_t size, int64_t steps) : matpow_{ctrl, size, steps} {
    const std::vector<double> a = dct_matrix(size);
    a_.assign(a.begin(), a.end());
    std::ranges::copy(a_, matpow_.a.data());
}

// On every side the input is on the device before the clock starts.
double MatPowCase::run() {
    std::fill_n(matpow_.m.data(), a_.size(), 0);
    Ctrl_MoveTo(matpow_.ctrl.device, HitTile_float(matpow_.a));
    matpow_.ctrl.sync();
    const Stopwatch clock;
    matpow_.run();
    return clock.seconds();
}

// The reference takes its powers from the CPU, and checks each of them too.
void MatPowCase::check(std::string_view result) {
    const size_t steps = matpow_.steps, cut = std::min(result.size(), steps * sizeof(double));
    const double *norms = values_in<double>(result.substr(0, cut), steps);
    const float *last = values_in<float>(result.substr(cut), a_.size());
    if (!reference_) {
        reference_.emplace(matpow_.size);
        MatPow on_cpu{{matpow_.ctrl.host, matpow_.ctrl.host}, matpow_.size, matpow_.steps};
        std::ranges::copy(a_, on_cpu.a.data());
        run_with(on_cpu, Product::best,
                 [&](HitTile_float power) { reference_->see(&hitGet(power, 0)); });
    }
    reference_->check({norms, steps}, last);
}

Case MatPowCase::against(std::vector<Peer> peers) {
    const auto result = [this] {
        return std::string(bytes_of(matpow_.norms.data(), matpow_.steps))
            .append(bytes_of(matpow_.m.data(), a_.size()));
    };
    return {fmt::format("MatPow {}", matpow_.size),
            matpow_.steps,
            "step",
            {[this] { return run(); }, result},
            std::move(peers),
            [this](std::string_view found) { check(found); }};
}

} // namespace bench
