// What MatPow starts from.
#pragma once

#include <cstdint>
#include <vector>

namespace bench {

// The orthonormal DCT-II matrix, row-major. Its powers stay bounded and differ from one another.
std::vector<double> dct_matrix(int64_t size);

} // namespace bench
