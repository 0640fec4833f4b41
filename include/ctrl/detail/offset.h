/* The offset of an element, given one to four indices. Host code and FPGA kernel files share it. */
#ifndef CTRL_DETAIL_OFFSET_H
#define CTRL_DETAIL_OFFSET_H

#define CTRL_TERM(t, dim, i) ctrl_scale(i, (t).view.stride[dim])
#define CTRL_OFFSET_1(t, i) CTRL_TERM(t, 3, i)
#define CTRL_OFFSET_2(t, i, j) CTRL_TERM(t, 0, i) + CTRL_TERM(t, 3, j)
#define CTRL_OFFSET_3(t, i, j, k) CTRL_TERM(t, 0, i) + CTRL_TERM(t, 1, j) + CTRL_TERM(t, 3, k)
#define CTRL_OFFSET_4(t, i, j, k, l) \
    CTRL_TERM(t, 0, i) + CTRL_TERM(t, 1, j) + CTRL_TERM(t, 2, k) + CTRL_TERM(t, 3, l)

#endif
