// What a baseline is: one piece of work, written without libctrl, that ctrl-bench times.
#pragma once

#include "channel.hpp"

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <vector>

namespace bench {

// This machine lacks something that a row or one of its sides needs.
struct Unavailable : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// From the command line, `WORKLOAD CORES SIZE...`, and the first message.
struct Job {
    int cores;
    std::vector<int64_t> sizes;
    std::string input;

    template <class T>
    const T *input_as() const {
        return reinterpret_cast<const T *>(input.data());
    }
};

// One way to tune a baseline.
struct Setting {
    std::string name;
    std::function<void()> apply;
};

class Baseline {
  public:
    Baseline() = default;
    Baseline(const Baseline &) = delete;
    Baseline &operator=(const Baseline &) = delete;
    virtual ~Baseline() = default;

    // All are tried, and the fastest is the one measured.
    virtual std::vector<Setting> settings() { return {}; }
    // Goes back to the input and forgets the result, off the clock.
    virtual void reset() = 0;
    // Returns when the work is done.
    virtual void run() = 0;
    virtual std::string_view result() = 0;
};

// The job outlives the baseline.
using BaselineMaker = std::function<std::unique_ptr<Baseline>(const Job &)>;

template <class T, class... Extra>
BaselineMaker maker(Extra... extra) {
    return [=](const Job &job) { return std::make_unique<T>(job, extra...); };
}

// A baseline executable's main().
int serve(int argc, char **argv, const std::map<std::string, BaselineMaker> &workloads);

} // namespace bench
