// Compiled kernels, kept on disk between runs.
#pragma once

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

    // With an empty path nothing is kept.
    explicit BinaryCache(std::filesystem::path folder = default_folder())
        : folder_(std::move(folder)) {}

    // The binary kept under `key`, or else what `build` returns. The key must hold all that the
    // binary depends on: source, options, device, driver and compiler.
    [[nodiscard]] std::string get(std::initializer_list<std::string_view> key,
                                  const std::function<std::string()> &build) const;

  private:
    std::filesystem::path folder_;
};

} // namespace ctrl::common
