// Random programs must give what a serial run gives.
#include "random/runner.hpp"

namespace ctrl::test {

RANDOM_PROGRAM_SUITE(/*tight=*/false);

} // namespace ctrl::test
