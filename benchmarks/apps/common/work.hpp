#pragma once

namespace bench {

// What a computation must do: its arithmetic, and the bytes that it reads or writes at least once.
struct Work {
    double operations, bytes;

    Work operator*(double times) const { return {operations * times, bytes * times}; }
};

} // namespace bench
