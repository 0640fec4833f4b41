#include "measure.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace bench {
namespace {

// Long enough for our own idle threads to stop spinning.
constexpr std::chrono::milliseconds rest_between_turns(10);

struct Entrant {
    Side side;
    Outcome outcome;
};

} // namespace

double Outcome::median() const {
    std::vector<double> sorted = seconds;
    std::ranges::sort(sorted);
    return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

void Outcome::attempt(const std::function<void()> &step) {
    if (!measured())
        return;
    try {
        step();
    } catch (const Unavailable &reason) {
        *this = {Status::skipped, reason.what()};
    } catch (const std::exception &error) {
        *this = {Status::failed, error.what()};
    }
}

Measurement measure(const Case &the_case, int repeats) {
    std::vector<Entrant> entrants = {{the_case.ours, {}}};
    for (const Peer &peer : the_case.peers) {
        Entrant &entrant = entrants.emplace_back();
        entrant.outcome.attempt([&] {
            entrant.side = peer.start();
            entrant.outcome.note = entrant.side.setting;
        });
    }
    for (int round = 0; round <= repeats; round++)
        for (Entrant &entrant : entrants)
            entrant.outcome.attempt([&] {
                std::this_thread::sleep_for(rest_between_turns);
                const double seconds = entrant.side.run();
                if (round > 0)
                    entrant.outcome.seconds.push_back(seconds);
            });
    for (Entrant &entrant : entrants)
        if (entrant.side.result)
            entrant.outcome.attempt([&] { the_case.check(entrant.side.result()); });

    Measurement measurement{entrants.front().outcome, {}};
    for (size_t i = 1; i < entrants.size(); i++)
        measurement.peers.push_back(entrants[i].outcome);
    return measurement;
}

} // namespace bench
