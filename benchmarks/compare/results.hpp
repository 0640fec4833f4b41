// The results of `ctrl-bench compare`: lines for people as they come, and JSON at the end.
#pragma once

#include "measure.hpp"

#include <nlohmann/json_fwd.hpp>

#include <cstdio>

namespace bench {

class Results {
  public:
    explicit Results(std::FILE *lines);
    ~Results();

    void add(const std::string &row, const Case &the_case, const Measurement &measurement);
    void add(const std::string &row, const Table &table);
    // A row that was skipped, or that failed outside a case.
    void add(const std::string &row, const Outcome &outcome);

    // All that `ctrl-bench compare --json` printed in another process: its lines, then its object.
    void add_printed(const std::string &text);

    int failures() const { return failures_; }
    std::string json() const;

  private:
    nlohmann::ordered_json describe(const Outcome &outcome);
    void print(const std::string &line) const;

    std::FILE *lines_;
    std::unique_ptr<nlohmann::ordered_json> entries_;
    int failures_ = 0;
};

} // namespace bench
