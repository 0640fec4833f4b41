/* What Himeno's pipelines share. The grid is swept in columns of BAND rows by STRIP cells, whose
 * rims are the halo, so one circuit serves grids of every size. A column is a stream of cells,
 * plane after plane, and each turn takes LANES of them. */
#ifndef CTRL_KERNELS_FPGA_HIMENO_STREAM_H
#define CTRL_KERNELS_FPGA_HIMENO_STREAM_H

#include <kernels/himeno_point.h>
#include <kernels/types.h>

#ifndef BAND
#define BAND 32
#endif
#ifndef STRIP
#define STRIP 64
#endif
#ifndef LANES
#define LANES 8
#endif
#define PLANE (BAND * STRIP)

/* A shift register holds two rows of a plane. Its centres are WINDOW_LAG cells behind its input. */
#define WINDOW (2 * STRIP + 2 * LANES + 1)
#define WINDOW_LAG (STRIP + LANES)
#define NEAR(window, lane, dj, dk) window[(lane) + ((dj) + 1) * STRIP + (dk) + 1]

/* An addition may take this many turns without stalling the pipeline. */
#define SUMS 16

/* A cell: its plane, and its row and place within the column. */
typedef struct {
    int i, y, x;
} Place;

/* Positions before the stream's start, by up to 4 planes, are in planes below 0. */
Place place_of(int position) {
    const uint shifted = position + 4 * PLANE;
    return (Place){(int)(shifted / PLANE) - 4, shifted % PLANE / STRIP, shifted % STRIP};
}

bool off_rim(Place place, int lane, int rim) {
    return place.y >= rim && place.y < BAND - rim && place.x + lane >= rim &&
           place.x + lane < STRIP - rim;
}

/* Moves a register's cells towards index 0, to make room for `count` at its end. */
#define SHIFT(cells, size, count) \
    _Pragma("unroll") for (int n = 0; n < (size) - (count); n++) cells[n] = cells[n + (count)]

#define ADD_TO_SUMS(sums, value)             \
    const double oldest = sums[0] + (value); \
    SHIFT(sums, SUMS, 1);                    \
    sums[SUMS - 1] = oldest

double total_of(const double sums[SUMS]) {
    double total = 0;
    for (int n = 0; n < SUMS; n++)
        total += sums[n];
    return total;
}

/* Past the grid's faces stand the faces themselves. */
#define CLAMPED(tile, i, j, k)                                                \
    hit(tile, clamp(i, 0, threadCount.x - 1), clamp(j, 0, threadCount.y - 1), \
        clamp(k, 0, threadCount.z - 1))

#endif
