// What a row of `ctrl-bench compare` is: cases, each of which sets our side against some peers.
#pragma once

#include <baselines/common/baseline.hpp>

#include <functional>
#include <string>
#include <vector>

namespace bench {

// One program under the clock.
struct Side {
    // Starts from the input again, and returns the seconds that the work alone took.
    std::function<double()> run;
    // What the latest run made. A bound, which makes nothing, has none.
    std::function<std::string()> result;
    // How it was tuned, if it was.
    std::string setting{};
};

struct Peer {
    std::string name;
    // The least that our speed, over this peer's, should be.
    double target;
    // Throws Unavailable if it cannot run here.
    std::function<Side()> start;
};

struct Case {
    std::string name;
    // What one run does, as in 400 "step".
    int64_t count;
    std::string unit;
    Side ours;
    std::vector<Peer> peers;
    // Throws unless a side's result is right.
    std::function<void(std::string_view)> check;
};

// Figures that are not one time against another.
struct Table {
    struct Column {
        std::string name;
        int decimals;
    };
    struct Line {
        std::string name;
        std::vector<double> figures;
        std::string note{};
    };

    std::string name;
    std::vector<Column> columns;
    std::vector<Line> lines{};
};

// A row is a function `void run_ID(const Bench &)` in rows/ID.cpp, listed in CMakeLists.txt. It
// throws Unavailable if it cannot run here.
struct Bench {
    // Small sizes, to see that everything runs.
    bool quick;
    std::function<void(const Case &)> measure;
    std::function<void(const Table &)> report{};
    int repeats = 1;
    // What a long experiment divides its steps and frames by.
    int64_t shorten = 1;
    // The user's choice for the rows that leave one, or empty.
    std::string device{};
    // For settings that the runtime reads only once. Unless the environment has all of these
    // NAME=value pairs' names, it runs the row in a process that does, and returns true.
    std::function<bool(const std::vector<std::string> &)> handed_over{};
};

// A result as `count` values. Throws if it has another size.
template <class T>
const T *values_in(std::string_view result, size_t count) {
    if (result.size() != count * sizeof(T))
        throw std::runtime_error("verification failed: the result has " +
                                 std::to_string(result.size()) + " bytes, and should have " +
                                 std::to_string(count * sizeof(T)));
    return reinterpret_cast<const T *>(result.data());
}

// A peer that is a limit of the hardware: `seconds` measures it anew in each turn.
inline Peer bound(const std::string &name, double target, const std::function<double()> &seconds) {
    return {name, target, [seconds] { return Side{seconds, {}}; }};
}

// Throws Unavailable, with the reason, unless this backend has a device.
void require_device(const std::string &backend);

} // namespace bench
