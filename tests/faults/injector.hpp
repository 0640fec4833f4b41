// Decides which operation fails. The wrapped backends and the host's allocator ask it.
#pragma once

#include <atomic>
#include <cstdint>
#include <random>

namespace ctrl::test {

enum class Operation {
    none,
    opening,    // of a device or a lane
    compile,    // of a kernel, for a device
    allocation, // on a device; it goes on failing until the program has been told
    hiccup,     // the same, but only once
    workspace,  // the allocation of a library kernel's
    staging,    // the allocation of a ring
    pin,        // of host memory
    host,       // the allocation of a tile's host memory; it goes on failing too
    copy,       // or a zeroing
    launch,     // of a kernel
    loss,       // a batch's commands fail without a word, and the device is gone
};

// The errors that are made up have this in their text.
inline constexpr const char *injected = "a fault was injected";

// By this size a workspace is told from a tile.
inline constexpr std::size_t workspace_bytes = 4099;

// Any thread may call these.
class Injector {
  public:
    // So many of the operations succeed, and then one fails.
    void arm(Operation operation, std::int64_t successes) {
        left_ = successes;
        odds_ = 0;
        armed_ = operation;
    }
    // One in so many fails, by a seeded draw.
    void scatter(Operation operation, std::uint64_t odds, std::uint64_t seed) {
        left_ = 0;
        draws_ = seed << 32;
        odds_ = odds;
        armed_ = operation;
    }
    void disarm() { armed_ = Operation::none; }
    [[nodiscard]] bool armed(Operation operation) const { return operation == armed_; }

    [[nodiscard]] bool fails(Operation operation) {
        if (!armed(operation))
            return false;
        if (const std::uint64_t odds = odds_) {
            const bool drawn = std::mt19937_64(draws_++)() % odds == 0;
            left_ -= drawn;
            return drawn;
        }
        const bool lasts = operation == Operation::allocation || operation == Operation::host;
        const std::int64_t left = left_--;
        return lasts ? left <= 0 : left == 0;
    }
    [[nodiscard]] bool fired() const { return left_ < 0; }

    // The buffers of tiles that devices have allocated or pinned, and not freed.
    std::atomic<int> buffers = 0;

  private:
    std::atomic<Operation> armed_ = Operation::none;
    std::atomic<std::int64_t> left_ = 0;
    std::atomic<std::uint64_t> odds_ = 0, draws_ = 0;
};

inline constinit Injector injector;

} // namespace ctrl::test
