#include "measure.hpp"

#include "kernels.h"

#include <boost/core/noncopyable.hpp>

#include <algorithm>
#include <chrono>
#include <functional>
#include <stdexcept>
#include <vector>

namespace ctrl::probe {
namespace {

using std::int64_t;

constexpr double shortest_sample = 0.005;
constexpr int samples = 3;

void require(bool succeeded) {
    if (!succeeded)
        throw std::runtime_error(Ctrl_LastError());
}

// The requests on a probe's tiles, and the tiles themselves.
class Session : boost::noncopyable {
  public:
    explicit Session(PCtrl device) : device_(device) {}
    ~Session() {
        for (const CtrlTile &tile : tiles_)
            Ctrl_Free(device_, tile);
    }

    template <class Tile>
    Tile own(Tile tile) {
        require(tile.data);
        tiles_.push_back({tile.data, tile.view});
        return tile;
    }

    HitTile_ProbeWord words(int64_t count) {
        return own(Ctrl_Alloc(device_, ProbeWord, hitNewShapeSize(count)));
    }

    // The seconds of one `issue`, in the fastest of a few samples that are long enough to time.
    double time(const std::function<CtrlStatus()> &issue) const {
        sample(issue, 1); // compiles, and allocates
        int64_t times = 1;
        double best = 0;
        while ((best = sample(issue, times)) < shortest_sample)
            times *= 2;
        for (int taken = 1; taken < samples; taken++)
            best = std::min(best, sample(issue, times));
        return best / times;
    }

  private:
    double sample(const std::function<CtrlStatus()> &issue, int64_t times) const {
        using Clock = std::chrono::steady_clock;
        const Clock::time_point start = Clock::now();
        for (int64_t done = 0; done < times; done++)
            require(issue() == CTRL_OK);
        require(Ctrl_GlobalSync(device_) == CTRL_OK);
        return std::chrono::duration<double>(Clock::now() - start).count();
    }

    PCtrl device_;
    std::vector<CtrlTile> tiles_;
};

int64_t words_in(int64_t bytes) {
    return std::max<int64_t>(bytes / sizeof(ProbeWord), 1);
}

// Launches grow until they are long enough to hide their own cost, or fill the footprint.
double peak(PCtrl device, const std::function<double(Session &, int64_t threads)> &time_launch) {
    constexpr double long_enough = 0.002;
    const int64_t most = words_in(usual_footprint(device));
    double best = 0, seconds = 0;
    for (int64_t threads = std::min<int64_t>(1 << 16, most);
         threads <= most && seconds < long_enough; threads *= 4) {
        Session session(device);
        seconds = time_launch(session, threads);
        best = std::max(best, PROBE_OPERATIONS * threads / seconds);
    }
    return best;
}

} // namespace

int64_t usual_footprint(PCtrl device) {
    const CtrlDeviceInfo info = Ctrl_Device(device);
    const int64_t wanted = info.emulator ? 16 << 20 : 1 << 30;
    return info.memory > 0 ? std::min<int64_t>(wanted, info.memory / 4) : wanted;
}

double memory_bandwidth(PCtrl device, int64_t footprint) {
    Session session(device);
    HitTile_ProbeWord t[8];
    const int64_t count = words_in(footprint / std::size(t));
    std::ranges::generate(t, [&] { return session.words(count); });
    const Ctrl_Thread threads = Ctrl_Threads(count);

    // This comes first, so that the other reads no zeros.
    const double update = session.time([&] {
        CtrlStatus status = CTRL_OK;
        for (size_t i = 0; i < std::size(t) && status == CTRL_OK; i += 2)
            status = Ctrl_Launch(device, probe_update, threads, t[i], t[i + 1]);
        return status;
    });
    const double gather = session.time([&] {
        return Ctrl_Launch(device, probe_gather, threads, t[0], t[1], t[2], t[3], t[4], t[5], t[6],
                           t[7]);
    });
    return std::max(16 / update, 9 / gather) * count * sizeof(ProbeWord);
}

double Link::seconds_for(double up, double down) const {
    // Taking the directions in turn is possible too, so a poor `both` cannot loosen the bound.
    const double together = std::min((up + down) / both, up / upload + down / download);
    return std::max({up / upload, down / download, together});
}

Link link_bandwidth(PCtrl device, int64_t footprint) {
    constexpr int64_t enough = 256 << 20;
    Session session(device);
    const int64_t count = words_in(std::min(footprint, enough) / 2);
    const HitTile_ProbeWord up = session.words(count), down = session.words(count);
    std::fill_n(hit_tileData(up), count, 1);

    const auto upload = [&] { return Ctrl_MoveTo(device, up); };
    const auto download = [&] {
        require(Ctrl_Launch(device, probe_touch, Ctrl_Threads(1), down) == CTRL_OK);
        return Ctrl_MoveFrom(device, down);
    };
    const auto both = [&] {
        require(download() == CTRL_OK);
        return upload();
    };
    const double bytes = count * sizeof(ProbeWord);
    return {bytes / session.time(upload), bytes / session.time(download),
            2 * bytes / session.time(both)};
}

double peak_floats(PCtrl device) {
    return peak(device, [device](Session &session, int64_t threads) {
        const auto v = session.own(Ctrl_Alloc(device, ProbeFloat, hitNewShapeSize(threads)));
        return session.time(
            [&] { return Ctrl_Launch(device, probe_floats, Ctrl_Threads(threads), 0.7f, v); });
    });
}

double peak_doubles(PCtrl device) {
    return peak(device, [device](Session &session, int64_t threads) {
        const auto v = session.own(Ctrl_Alloc(device, ProbeDouble, hitNewShapeSize(threads)));
        return session.time(
            [&] { return Ctrl_Launch(device, probe_doubles, Ctrl_Threads(threads), 0.7, v); });
    });
}

LaunchCost launch_cost(PCtrl device) {
    Session session(device);
    const HitTile_ProbeWord word = session.words(1);
    const auto launch = [&] { return Ctrl_Launch(device, probe_touch, Ctrl_Threads(1), word); };
    return {session.time(launch), session.time([&] {
                require(launch() == CTRL_OK);
                return Ctrl_GlobalSync(device);
            })};
}

} // namespace ctrl::probe
