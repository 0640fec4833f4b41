// MatPow, as the rows that time it need it.
#pragma once

#include "row.hpp"

#include <apps/matpow/matpow.hpp>
#include <apps/matpow/reference.hpp>

#include <optional>

namespace bench {

class MatPowCase {
  public:
    MatPowCase(Controllers ctrl, int64_t size, int64_t steps);

    // For a baseline: the size and the steps; the matrix. Its result is the norms, as doubles, then
    // the last normalised power.
    std::vector<int64_t> sizes() const { return {matpow_.size, matpow_.steps}; }
    std::string_view input() const { return bytes_of(a_.data(), a_.size()); }

    Case against(std::vector<Peer> peers);

  private:
    double run();
    void check(std::string_view result);

    std::vector<float> a_;
    MatPow matpow_;
    std::optional<MatPowReference> reference_;
};

} // namespace bench
