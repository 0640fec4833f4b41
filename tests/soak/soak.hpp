// The two parts of a soak. Each throws std::runtime_error at the first fault.
#pragma once

#include <cstdint>
#include <string>

namespace ctrl::test {

struct Soak {
    std::uint64_t programs = 1'000'000, requests = 100'000'000;
    std::uint64_t seed = 1, threads = 8, jobs = 1;
    std::uint64_t growth = 32; // in MiB
    std::string kind;          // of all programs, unless it is empty
};

// A signal ends the process if one program, or one round of requests, takes so long.
inline constexpr unsigned hang_seconds = 300;

// Programs of every kind, in other processes, or those of one kind in this one.
void soak_programs(const Soak &soak);

// One endless program on each thread of this process.
void soak_requests(const Soak &soak);

} // namespace ctrl::test
