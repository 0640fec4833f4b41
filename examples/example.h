/* A clock and a size argument, for the examples that time themselves. Include it first. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 199309L /* NOLINT(bugprone-reserved-identifier) */
#endif

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

static inline int64_t size_argument(int argc, char **argv, int position, int64_t otherwise) {
    if (position >= argc)
        return otherwise;
    char *end = NULL;
    const int64_t size = strtoll(argv[position], &end, 10);
    if (*end != '\0' || size < 1 || size > 1000000) {
        fprintf(stderr, "%s: '%s' is not a size from 1 to 1000000\n", argv[0], argv[position]);
        exit(2);
    }
    return size;
}

#endif
