// Shares out the cores and devices of one machine among its ranks.
#pragma once

#include <ctrl/mpi.h>

#include <string>

namespace ctrl::mpi {

// This rank's place among those of a communicator that run on its machine.
struct NodePlace {
    int index, count;
};

// Every rank calls it. With `narrow`, it narrows the process's affinity mask to its own share.
NodePlace share_node(MPI_Comm communicator, bool narrow);

// The name of the device that this rank opens for `spec`.
std::string device_for(const std::string &spec, NodePlace place);

} // namespace ctrl::mpi
