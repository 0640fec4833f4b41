// Communicators made from the user's, whose error handler may return.
#pragma once

#include "errors/error.hpp"

#include <ctrl/mpi.h>

#include <array>

namespace ctrl::mpi {

// The communicator that split(&result) makes. Any error on that one ends the job.
template <class Split>
MPI_Comm own_communicator(const Split &split) {
    MPI_Comm own = MPI_COMM_NULL;
    if (const int code = split(&own); code != MPI_SUCCESS) {
        std::array<char, MPI_MAX_ERROR_STRING> cause{};
        int length = 0;
        MPI_Error_string(code, cause.data(), &length);
        raise(CTRL_ERROR_DEVICE, "MPI cannot make a communicator: {}", cause.data());
    }
    MPI_Comm_set_errhandler(own, MPI_ERRORS_ARE_FATAL);
    return own;
}

} // namespace ctrl::mpi
