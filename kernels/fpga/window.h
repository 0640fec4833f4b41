/* The shift register of a 3x3 stencil. A plane is swept in strips of STRIP columns, two of which
 * are the halo, so one circuit serves planes of every width. Each turn takes LANES new cells, and
 * every cell of a strip is read from memory once. */
#ifndef CTRL_KERNELS_FPGA_WINDOW_H
#define CTRL_KERNELS_FPGA_WINDOW_H

#ifndef STRIP
#define STRIP 128
#endif
#ifndef LANES
#define LANES 16
#endif

#define WINDOW (2 * STRIP + 2 + LANES)

/* A neighbour of the cell whose window a lane has just completed. */
#define NEAR(window, lane, down, right) window[(lane) + ((down) + 1) * STRIP + (right) + 1]

/* Shifts in a row's cells from column `first` on. Past the plane's edge stands the edge itself. */
#define SHIFT_IN(window, plane, rows, cols, row, first)                                       \
    _Pragma("unroll") for (int k = 0; k < WINDOW - LANES; k++) window[k] = window[k + LANES]; \
    _Pragma("unroll") for (int k = 0; k < LANES; k++) window[WINDOW - LANES + k] =            \
        hit(plane, clamp(row, 0, (rows)-1), clamp((first) + k, 0, (cols)-1))

#endif
