/* Distributed controllers over MPI. Link with `pkg-config ctrl-mpi`, or with ctrl::mpi. */
#ifndef CTRL_MPI_H
#define CTRL_MPI_H

#include <ctrl/ctrl.h>
#include <ctrl/distributed.h>

/* Open MPI's C++ bindings would need a library of their own. */
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#include <mpi.h>

/* As Ctrl_OpenWorld, on the ranks of a communicator. Controllers that were opened with the same one
 * share their distributed tiles. */
#define Ctrl_OpenMpi(communicator, spec, policy) \
    ctrl_open_mpi(CTRL_HERE, communicator, spec, policy)
CTRL_API PCtrl ctrl_open_mpi(CtrlSite site, MPI_Comm communicator, const char *spec,
                             CtrlPolicy policy);

#endif
