/* Shapes of tiles and of thread spaces. */
#ifndef CTRL_SHAPE_H
#define CTRL_SHAPE_H

#include <ctrl/detail/base.h>

#include <boost/preprocessor/facilities/overload.hpp>
#include <boost/preprocessor/variadic/size.hpp>

#define CTRL_MAX_RANK 4

/* The indices first, first + stride, ... up to last. It is empty if last is first - 1. */
typedef struct HitRange {
    int64_t first, last, stride;
} HitRange;

typedef struct HitShape {
    int rank;
    HitRange range[CTRL_MAX_RANK];
} HitShape;

/* hitNewShapeSize(rows, columns): one to four extents. */
#define hitNewShapeSize(...) CTRL_SHAPE(CTRL_RANGE_OF_SIZE, __VA_ARGS__)

/* hitShape((first, last), (first, last, stride)): one to four ranges, ends included. */
#define hitShape(...) CTRL_SHAPE(CTRL_RANGE_OF_ENDS, __VA_ARGS__)

/* A value for each dimension of a thread space: x, y and z are dimensions 0, 1 and 2. */
typedef struct CtrlIndex {
    int64_t x, y, z;
} CtrlIndex;

/* A thread space. The extents past `rank` are 1. */
typedef struct Ctrl_Thread {
    int rank;
    CtrlIndex count;
} Ctrl_Thread;

/* Ctrl_Threads(rows, columns) is a thread space of one to three extents. */
#define Ctrl_Threads(...) BOOST_PP_OVERLOAD(CTRL_THREADS_, __VA_ARGS__)(__VA_ARGS__)
#define Ctrl_ThreadInit(threads, ...) ((void)((threads) = Ctrl_Threads(__VA_ARGS__)))

/* The rest serves the macros above. */

CTRL_INLINE HitRange ctrl_range(int64_t first, int64_t last, int64_t stride) {
    HitRange range = {first, last, stride};
    return range;
}

CTRL_INLINE HitShape ctrl_shape(int rank, HitRange a, HitRange b, HitRange c, HitRange d) {
    HitShape shape = {rank, {a, b, c, d}};
    return shape;
}

CTRL_INLINE Ctrl_Thread ctrl_threads(int rank, int64_t x, int64_t y, int64_t z) {
    Ctrl_Thread threads = {rank, {x, y, z}};
    return threads;
}

#define CTRL_RANGE_OF_SIZE(size) ctrl_range(0, (int64_t)(size)-1, 1)
#define CTRL_RANGE_OF_ENDS(ends) CTRL_RANGE ends
#define CTRL_RANGE(...) BOOST_PP_OVERLOAD(CTRL_RANGE_, __VA_ARGS__)(__VA_ARGS__)
#define CTRL_RANGE_2(first, last) ctrl_range(first, last, 1)
#define CTRL_RANGE_3(first, last, stride) ctrl_range(first, last, stride)
#define CTRL_NO_RANGE ctrl_range(0, 0, 1)

#define CTRL_SHAPE(range, ...) BOOST_PP_OVERLOAD(CTRL_SHAPE_, __VA_ARGS__)(range, __VA_ARGS__)
#define CTRL_SHAPE_1(range, a) ctrl_shape(1, range(a), CTRL_NO_RANGE, CTRL_NO_RANGE, CTRL_NO_RANGE)
#define CTRL_SHAPE_2(range, a, b) ctrl_shape(2, range(a), range(b), CTRL_NO_RANGE, CTRL_NO_RANGE)
#define CTRL_SHAPE_3(range, a, b, c) ctrl_shape(3, range(a), range(b), range(c), CTRL_NO_RANGE)
#define CTRL_SHAPE_4(range, a, b, c, d) ctrl_shape(4, range(a), range(b), range(c), range(d))

#define CTRL_THREADS_1(x) ctrl_threads(1, x, 1, 1)
#define CTRL_THREADS_2(x, y) ctrl_threads(2, x, y, 1)
#define CTRL_THREADS_3(x, y, z) ctrl_threads(3, x, y, z)

#endif
