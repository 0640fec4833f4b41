// Prints a line for each twentieth of a long job.
#pragma once

#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <string>

namespace ctrl::test {

class Progress {
  public:
    Progress(const char *unit, std::uint64_t total) : unit_(unit), total_(total) {}

    void add(std::uint64_t count, const std::string &remark = "") {
        const std::uint64_t before = done_;
        done_ += count;
        if (done_ * 20 / total_ == before * 20 / total_)
            return;
        const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start_;
        std::printf("%" PRIu64 " %s are right after %.1f s%s\n", done_, unit_, time.count(),
                    remark.c_str());
    }

    [[nodiscard]] std::uint64_t done() const { return done_; }

  private:
    const char *unit_;
    std::uint64_t total_, done_ = 0;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

} // namespace ctrl::test
