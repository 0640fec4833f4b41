// One trace for all ranks. Each writes a file of its own, and rank 0 joins them at the end.
#pragma once

#include <ctrl/mpi.h>

#include <string>

namespace ctrl::mpi {

// Every rank of the communicator calls both methods.
class JointTrace {
  public:
    // Rank 0's CTRL_TRACE counts. Nothing is joined if any rank's runtime has started.
    explicit JointTrace(MPI_Comm communicator);

    // Throws if a file cannot be read or written, and then the ranks' own files stay.
    void join() const;

  private:
    MPI_Comm communicator_;
    std::string path_, own_path_; // empty if there is nothing to join
};

} // namespace ctrl::mpi
