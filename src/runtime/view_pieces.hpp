// A library or TASK kernel cannot run a slice of its threads. So that urgent work can overtake it,
// a long launch of one is issued as several requests, each on views of its tiles.
#pragma once

#include "runtime/cut_launch.hpp"

namespace ctrl {

// For a launch on one accelerator, in a program that uses priorities. False if it has issued
// nothing. It may release the lock first.
bool issue_in_view_pieces(Call &call, const LaunchCall &launch, Device &device,
                          const Routine &routine);

} // namespace ctrl
