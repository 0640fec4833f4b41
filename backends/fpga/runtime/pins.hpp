// The variants that the user has chosen: in code, or by CTRL_FPGA_VARIANT=kernel=variant,...
#pragma once

#include <map>
#include <mutex>
#include <string>

namespace ctrl::fpga {

// Any thread may use it.
class Pins {
  public:
    using Table = std::map<std::string, std::string, std::less<>>;

    Pins();

    void set(const std::string &kernel, const std::string &variant);

    // The code's, else the environment's, else empty.
    [[nodiscard]] std::string of(const char *kernel) const;

    [[nodiscard]] const Table &from_environment() const { return from_environment_; }

  private:
    Table from_environment_;
    mutable std::mutex mutex_;
    Table from_code_; // under `mutex_`
};

} // namespace ctrl::fpga
