#include "groups/choice.hpp"

#include <cmath>
#include <numeric>
#include <utility>

namespace ctrl {
namespace {

// What a cut adds to each launch: the halos, and the members waiting for one another.
constexpr float cut_cost = 60'000;
// A smaller share cannot gain what an error in it loses.
constexpr float least_share = 0.04F;
// Changing a plan moves data, so a new one must be clearly better.
constexpr float gain_to_cut = 0.92F, gain_to_stay_cut = 0.98F, gain_to_shift = 0.98F;
// A member that has not been timed is taken to be better than guessed, so that it is tried.
constexpr float optimism = 0.5F;
// Likewise for a share, since a library takes nearly as long over a few rows as over many.
constexpr float trial_optimism = 0.25F;
// A stall can make a plan look this much worse than it is.
constexpr float worst_error = 6;
constexpr float patience_growth = 4, most_patience = 2048;
// So many launches are timed together on a member that blocks them, which may gain this much.
constexpr int run_length = 8;
constexpr float most_blocking_gain = 3;
// Choosing takes about a microsecond, which launches this brief cannot pay each time.
constexpr float brief_time = 20'000;
constexpr int brief_followers = 255;
// Of a thread of a kernel that has never run.
constexpr float usual_operations = 30;

class Estimates {
  public:
    Estimates(std::span<const Offer> offers, const Record &record, std::int64_t threads)
        : record_(record), threads_(static_cast<float>(threads)) {
        for (const Offer &offer : offers)
            if (const auto time = seen(offer, record.alone, record.together))
                work_ = std::min(work_.value_or(HUGE_VALF), *time * offer.speed);
    }

    [[nodiscard]] bool trusted(const Offer &offer) const {
        const Pace &alone = record_.alone[offer.member], &together = record_.together[offer.member];
        return alone.settled() || together.settled() || (alone.sampled() && together.sampled());
    }

    [[nodiscard]] float alone(const Offer &offer) const {
        return estimate(offer, record_.alone, record_.together);
    }
    [[nodiscard]] float together(const Offer &offer) const {
        // A cut ends with its last member, so one that is late costs more than one that is early
        // saves.
        const float time = estimate(offer, record_.together, record_.alone) *
                           record_.together[offer.member].jitter();
        // Launches with nothing to do must not keep the other members from every cut.
        return record_.alone[offer.member].settled() && time < alone(offer) / 2 ? alone(offer)
                                                                                : time;
    }

  private:
    using Paces = std::vector<Pace>;

    [[nodiscard]] std::optional<float> seen(const Offer &offer, const Paces &best,
                                            const Paces &next) const {
        const Pace &first = best[offer.member], &second = next[offer.member];
        // A lone sample may include a compilation, unless another came before it.
        if (first.settled() || (first.sampled() && second.settled()))
            return first.nanoseconds_a_thread() * threads_;
        std::optional<float> least;
        for (const Pace *pace : {&first, &second})
            if (pace->sampled())
                least =
                    std::min(least.value_or(HUGE_VALF), pace->nanoseconds_a_thread() * threads_);
        if (const Pace &trial = record_.trial[offer.member]; trial.sampled() && !trusted(offer))
            least = std::min(least.value_or(HUGE_VALF), trial.nanoseconds_a_thread() * threads_);
        return least;
    }

    [[nodiscard]] float estimate(const Offer &offer, const Paces &best, const Paces &next) const {
        const std::optional<float> time = seen(offer, best, next);
        if (time && (trusted(offer) || record_.trial[offer.member].settled()))
            return std::max(*time, 1.0F);
        const float guess = work_.value_or(usual_operations * threads_) / offer.speed;
        return std::max({std::min(time.value_or(guess), guess), offer.latency, 1.0F});
    }

    const Record &record_;
    float threads_;
    std::optional<float> work_;
};

Choice no_cut() {
    return {.shares = {}, .time = HUGE_VALF};
}

Choice best_whole(std::span<const Offer> offers, const Estimates &estimates, bool count_waits) {
    Choice best;
    float earliest = HUGE_VALF;
    for (const Offer &offer : offers) {
        const bool untried = !estimates.trusted(offer);
        const float time = estimates.alone(offer) + offer.transfer;
        const float hoped = untried ? std::max(estimates.alone(offer) * optimism, offer.latency)
                                    : estimates.alone(offer);
        if (const float end = (count_waits ? offer.wait : 0) + hoped + offer.transfer;
            end < earliest) {
            earliest = end;
            best = {{}, static_cast<std::size_t>(&offer - offers.data()), time, untried};
        }
    }
    return best;
}

// Shares with which all end together, or the last ones if those are nearly as good.
Choice best_cut(std::span<const Offer> offers, const Record &record, const Estimates &estimates,
                float whole_time) {
    std::vector<float> times, rates, last;
    for (const Offer &offer : offers) {
        const bool timed =
            record.alone[offer.member].sampled() || record.together[offer.member].sampled();
        times.push_back(estimates.together(offer) * (timed ? 1 : trial_optimism) + offer.transfer);
        // To feed a member rows that take longer to move than to compute slows their holder more.
        const bool helps = offer.cuts && offer.transfer < whole_time;
        rates.push_back(helps ? 1 / times.back() : 0);
        last.push_back(helps ? record.shares[offer.member] : 0);
    }
    const auto sum = [](const std::vector<float> &all) {
        return std::accumulate(all.begin(), all.end(), 0.0F);
    };
    const float least = least_share * sum(rates);
    std::ranges::replace_if(
        rates, [&](float rate) { return rate < least; }, 0.0F);
    if (std::ranges::count_if(rates, [](float rate) { return rate > 0; }) < 2)
        return no_cut();

    Choice cut{rates, 0, 1 / sum(rates), false};
    for (float &share : cut.shares)
        share *= cut.time;
    float last_time = 0;
    for (std::size_t i = 0; i < offers.size(); i++) {
        last_time = std::max(last_time, last[i] * times[i]);
        cut.explores |= rates[i] > 0 && !record.together[offers[i].member].robust();
    }
    if (std::abs(sum(last) - 1) < 1e-3F && last_time * gain_to_shift <= cut.time)
        cut.shares = last;
    cut.time += cut_cost;
    return cut;
}

// Whether it is time to try a plan again, which should take `time`, in the place of the usual one.
bool due(Record::Retrial &retrial, const Choice &usual, float time, float moves, int launches = 1) {
    retrial.since += usual.time * static_cast<float>(1 + usual.followers);
    const float loss =
        std::max(time - usual.time, 0.0F) * static_cast<float>(launches) + moves + cut_cost;
    if (time > worst_error * usual.time || retrial.since < retrial.patience * loss)
        return false;
    retrial = {0, std::min(retrial.patience * patience_growth, most_patience)};
    return true;
}

// Timings that were disturbed would otherwise keep the best plan out of use for ever.
Choice usual_or_retrial(const Choice &usual, Choice cut, std::span<const Offer> offers,
                        Record &record, const Estimates &estimates) {
    float moves = 0;
    for (std::size_t i = 0; i < offers.size(); i++) {
        const Offer &offer = offers[i];
        const float time = estimates.alone(offer) + offer.transfer;
        moves += offer.move;
        // One that is faster has lost only by its queue.
        if (time <= usual.time)
            continue;
        const bool run = offer.blocks && time < most_blocking_gain * usual.time;
        const int launches = run ? run_length : 1;
        if ((run && !std::exchange(record.run_tried, true)) ||
            due(record.retrials[offer.member], usual, time, 2 * offer.move, launches)) {
            record.alone[offer.member].doubt();
            record.left_of_run = launches - 1;
            return {{}, i, time, !run};
        }
    }
    if (!usual.shares.empty() || !due(record.retrials.back(), usual, cut.time, moves))
        return usual;
    for (Pace &pace : record.together)
        pace.doubt();
    cut.explores = true;
    return cut;
}

} // namespace

Choice choose(std::span<const Offer> offers, Record &record, std::int64_t threads) {
    const Estimates estimates(offers, record, threads);
    // Only the last of a run is awaited, so that they are all in the queue together.
    if (const auto blocker = std::ranges::find_if(offers, &Offer::blocks);
        record.left_of_run > 0 && blocker != offers.end())
        return {{},
                static_cast<std::size_t>(blocker - offers.begin()),
                estimates.alone(*blocker),
                --record.left_of_run == 0};

    Choice whole = best_whole(offers, estimates, false);
    const Choice cut =
        whole.time > cut_cost ? best_cut(offers, record, estimates, whole.time) : no_cut();
    const bool was_cut = std::ranges::any_of(record.shares, [](float one) { return one > 0; });
    const bool cuts = cut.time < whole.time * (was_cut ? gain_to_stay_cut : gain_to_cut);
    // The best member may have been slowed by the others, so it is timed alone once.
    whole.explores = !record.alone[offers[whole.offer].member].sampled();
    if (cuts && whole.explores && !cut.explores)
        return whole;

    Choice usual = cuts ? cut : best_whole(offers, estimates, true);
    usual.explores |= !cuts && !record.alone[offers[usual.offer].member].robust();
    if (usual.explores)
        return usual;
    usual.followers = usual.time < brief_time ? brief_followers : 0;
    return usual_or_retrial(usual, cut, offers, record, estimates);
}

std::vector<std::int64_t> boundaries(std::span<const float> shares, std::int64_t begin,
                                     std::int64_t end, std::int64_t step) {
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    std::vector<std::int64_t> all{begin};
    double sum = 0;
    for (const float share : shares) {
        sum += share;
        const double at =
            static_cast<double>(begin) + static_cast<double>(end - begin) * sum / total;
        const std::int64_t rounded = std::llround(at / static_cast<double>(step)) * step;
        all.push_back(sum == total ? end : std::clamp(rounded, all.back(), end));
    }
    return all;
}

} // namespace ctrl
