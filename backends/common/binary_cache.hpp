// Compiled kernels, kept on disk between runs.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

namespace ctrl::common {

// Any number of threads and processes may share a folder. Nothing that is wrong with it is an
// error: a damaged entry is rebuilt, and one that cannot be written is done without.
class BinaryCache {
  public:
    // $XDG_CACHE_HOME/ctrl, else ~/.cache/ctrl, else an empty path.
    static std::filesystem::path default_folder();

    // With an empty path nothing is kept. Past `capacity` bytes, the entries that have gone unused
    // the longest are removed.
    explicit BinaryCache(std::filesystem::path folder = default_folder(),
                         std::uintmax_t capacity = std::uintmax_t{1} << 30U)
        : folder_(std::move(folder)), capacity_(capacity) {}

    // The binary kept under `key`, or else what `build` returns. The key must hold all that the
    // binary depends on: source, options, device, driver and compiler.
    [[nodiscard]] std::string get(std::initializer_list<std::string_view> key,
                                  const std::function<std::string()> &build) const;

  private:
    std::filesystem::path folder_;
    std::uintmax_t capacity_;
};

} // namespace ctrl::common
