// Times the sides of one case, in turns, and checks what each made.
#pragma once

#include "row.hpp"

namespace bench {

// What became of one side.
struct Outcome {
    enum class Status { measured, skipped, failed };

    Status status = Status::measured;
    std::string note{};            // its setting, or why it was not measured
    std::vector<double> seconds{}; // of each repeat

    bool measured() const { return status == Status::measured; }
    double median() const;
    // Runs `step` unless an earlier one threw, and records what it throws.
    void attempt(const std::function<void()> &step);
};

struct Measurement {
    Outcome ours;
    std::vector<Outcome> peers;
};

// One run of each side warms up, and `repeats` more are timed.
Measurement measure(const Case &the_case, int repeats);

} // namespace bench
