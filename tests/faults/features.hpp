// A program that uses each feature on tiles of its own, and goes on after errors.
#pragma once

#include <ctrl/controller.h>

#include <string>
#include <vector>

namespace ctrl::test {

// The CTRL_MEMORY_LIMIT under which it evicts and streams.
inline constexpr const char *feature_limit = "256K";

struct Story {
    std::vector<std::string> errors;  // of every call that returned one
    std::vector<std::string> spoiled; // the features that gave an error in place of a result
};

// A call that is refused is made again, since it must have changed nothing. A result that is wrong
// ends the process. All tiles and controllers are gone afterwards.
Story use_every_feature(const std::string &device, CtrlPolicy policy);

} // namespace ctrl::test
