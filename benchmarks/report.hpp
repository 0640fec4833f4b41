// The results of a run, as one JSON object or as lines for people.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace bench {

class Report {
  public:
    using Value = std::variant<bool, int64_t, double, std::string, std::vector<double>>;

    void add(const std::string &key, const Value &value);
    void print(bool json, std::FILE *stream = stdout) const;

  private:
    std::vector<std::pair<std::string, Value>> fields_;
};

} // namespace bench
