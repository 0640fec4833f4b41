/* What the MPI test programs share. A failed check ends the job. */
#ifndef CTRL_TESTS_MPI_CHECK_H
#define CTRL_TESTS_MPI_CHECK_H

#include <ctrl/mpi.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition, ...)                                               \
    do {                                                                    \
        if (!(condition)) {                                                 \
            fprintf(stderr, "%s:%d: %s: ", __FILE__, __LINE__, #condition); \
            fprintf(stderr, __VA_ARGS__);                                   \
            fputc('\n', stderr);                                            \
            exit(1);                                                        \
        }                                                                   \
    } while (0)

#endif
