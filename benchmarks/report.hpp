// The results of a run, as one JSON object or as lines for people.
#pragma once

#include <apps/common/work.hpp>

#include <cstdint>
#include <cstdio>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace bench {

class Report {
  public:
    // In JSON, an object for each row.
    struct Table {
        std::vector<std::string> columns;
        std::vector<std::vector<double>> rows{};
    };
    using Value = std::variant<bool, int64_t, double, std::string, std::vector<double>, Table>;

    void add(const std::string &key, const Value &value);
    // `gflops`, `gigabytes_a_second` and `intensity`, the operations for each byte.
    void add_rates(Work work, double seconds);
    void print(bool json, std::FILE *stream = stdout) const;

  private:
    std::vector<std::pair<std::string, Value>> fields_;
};

} // namespace bench
