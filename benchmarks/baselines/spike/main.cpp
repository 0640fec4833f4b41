// Spike detection as one fused loop with a running sum for each key, in three ways to use the
// cores.
#include <apps/spike/reading.hpp>
#include <baselines/common/baseline.hpp>

#include <omp.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#ifdef __x86_64__
#define FOR_EACH_CPU __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define FOR_EACH_CPU
#endif

namespace bench {
namespace {

using Readings = std::span<const Reading>;

class Windows {
  public:
    explicit Windows(size_t keys) : rings_(keys), totals_(keys) {}

    [[gnu::always_inline]] bool is_spike(Reading reading) {
        auto &[sum, seen] = totals_[reading.key];
        float &oldest = rings_[reading.key].values[seen++ % spike_window];
        const double value = reading.value, now = sum += value - oldest;
        oldest = reading.value;
        return 40 * std::abs(value * int(std::min<uint64_t>(seen, spike_window)) - now) > now;
    }

    [[gnu::always_inline]] void prefetch(uint32_t key) const {
        __builtin_prefetch(&rings_[key], 1);
        __builtin_prefetch(&totals_[key], 1);
    }

  private:
    struct alignas(64) Ring {
        float values[spike_window];
    };
    struct Total {
        double sum;
        uint64_t seen;
    };
    std::vector<Ring> rings_;
    std::vector<Total> totals_;
};

template <bool prefetches>
[[gnu::always_inline]] inline Reading *fused(Readings readings, Windows &windows, Reading *out) {
    constexpr size_t ahead = 16;
    for (size_t i = 0; i < readings.size(); i++) {
        __builtin_prefetch(readings.data() + i + 512);
        if (prefetches && i + ahead < readings.size())
            windows.prefetch(readings[i + ahead].key);
        *out = readings[i];
        out += windows.is_spike(readings[i]);
    }
    return out;
}

FOR_EACH_CPU Reading *detect(Readings readings, Windows &windows, bool prefetches, Reading *out) {
    return prefetches ? fused<true>(readings, windows, out) : fused<false>(readings, windows, out);
}

FOR_EACH_CPU size_t pick(Readings readings, uint32_t first_key, uint32_t keys, Reading *out) {
    size_t count = 0;
    for (const Reading &given : readings) {
        __builtin_prefetch(&given + 2048);
        const Reading reading = given;
        out[count] = reading;
        count += reading.key - first_key < keys;
    }
    return count;
}

// Sizes: the keys. Input: the readings. A run is a second pass over them, and its result the
// spikes.
class Spike : public Baseline {
  public:
    explicit Spike(const Job &job)
        : readings_(job.input_as<Reading>(), job.input.size() / sizeof(Reading)),
          keys_(job.sizes.at(0)), shares_(job.cores) {
        omp_set_num_threads(job.cores);
#pragma omp parallel
        {
            Share &share = shares_[omp_get_thread_num()];
            share.spikes = std::make_unique_for_overwrite<Reading[]>(readings_.size() + 1);
            share.windows = Windows(keys_);
        }
    }

    std::vector<Setting> settings() override {
        std::vector<Setting> all;
        for (const bool prefetches : {false, true})
            for (const auto &[name, way] : {std::pair{"one thread", &Spike::alone},
                                            {"keys shared out", &Spike::by_keys},
                                            {"readings shared out", &Spike::by_readings}})
                all.push_back(
                    {name + std::string(prefetches ? ", prefetching" : ""), [=, this, way = way] {
                         way_ = way;
                         prefetches_ = prefetches;
                         primed_ = false;
                     }});
        return all;
    }

    void reset() override {
        if (!std::exchange(primed_, true))
            run();
    }

    void run() override {
#pragma omp parallel
        {
            Share &share = shares_[omp_get_thread_num()];
            share.end = (this->*way_)(share, omp_get_thread_num());
        }
    }

    std::string_view result() override {
        result_.clear();
        for (const Share &share : shares_)
            result_ += bytes_of(share.spikes.get(), share.end - share.spikes.get());
        return result_;
    }

  private:
    struct alignas(128) Share {
        Windows windows{0};
        std::unique_ptr<Reading[]> spikes;
        Reading *end = nullptr;
    };

    Reading *alone(Share &share, size_t thread) {
        return detect(thread == 0 ? readings_ : Readings{}, share.windows, prefetches_,
                      share.spikes.get());
    }

    Reading *by_keys(Share &share, size_t thread) {
        const size_t first = keys_ * thread / shares_.size(),
                     end = keys_ * (thread + 1) / shares_.size();
        std::array<Reading, 2048> own;
        Reading *out = share.spikes.get();
        for (size_t at = 0; at < readings_.size(); at += own.size()) {
            const Readings block =
                readings_.subspan(at, std::min(own.size(), readings_.size() - at));
            out = detect({own.data(), pick(block, first, end - first, own.data())}, share.windows,
                         prefetches_, out);
        }
        return out;
    }

    // A thread first goes back until it has a whole window for each key.
    Reading *by_readings(Share &share, size_t thread) {
        const size_t count = readings_.size();
        const size_t begin = count * thread / shares_.size(),
                     end = count * (thread + 1) / shares_.size();
        std::vector<uint8_t> found(keys_);
        size_t back = 0;
        for (size_t full = 0, at = begin; full < keys_ && back < count; back++) {
            at = (at == 0 ? count : at) - 1;
            uint8_t &seen = found[readings_[at].key];
            full += seen == spike_window - 1;
            seen += seen < spike_window;
        }
        const size_t near = std::min(back, begin);
        for (const Readings earlier :
             {readings_.last(back - near), readings_.subspan(begin - near, near)})
            detect(earlier, share.windows, prefetches_, share.spikes.get());
        return detect(readings_.subspan(begin, end - begin), share.windows, prefetches_,
                      share.spikes.get());
    }

    Readings readings_;
    size_t keys_;
    std::vector<Share> shares_;
    Reading *(Spike::*way_)(Share &, size_t) = &Spike::alone;
    bool prefetches_ = false, primed_ = false;
    std::string result_;
};

} // namespace
} // namespace bench

int main(int argc, char **argv) {
    return bench::serve(argc, argv, {{"spike", bench::maker<bench::Spike>()}});
}
