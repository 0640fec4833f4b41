// Tiles as a body sees them, and what hit() and ctrl_reduce() have expanded to.
//   CTRL_NARROW   every offset and thread index fits an int
#ifndef CTRL_TILE_CL
#define CTRL_TILE_CL

#define CTRL_DEVICE_NULL 0
#define CTRL_DEVICE_ASSERT _Static_assert
#define CTRL_DEVICE_FUNCTION static inline __attribute__((always_inline))

// A tile is made as {data, data, 0, view}, and a reduction's as {0, 0, &partial, view}.
#define CTRL_DEVICE_TILE(name, T)                       \
    typedef T CtrlElement_##name;                       \
    typedef struct {                                    \
        __global CtrlElement_##name *data;              \
        __global const CtrlElement_##name *ctrl_source; \
        CtrlElement_##name *ctrl_partial;               \
        CtrlDeviceView view;                            \
    } name, K##name

#define CTRL_LOCAL __local
#define ctrl_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

enum {
    CTRL_ROLE_INVAL,
    CTRL_ROLE_IN,
    CTRL_ROLE_OUT,
    CTRL_ROLE_IO,
    CTRL_ROLE_REDUCE_SUM,
    CTRL_ROLE_REDUCE_MIN,
    CTRL_ROLE_REDUCE_MAX,
};

typedef struct {
    long x, y, z;
} CtrlIndex;

#if CTRL_NARROW
typedef int CtrlOffset;
typedef uint CtrlBound;
#else
typedef long CtrlOffset;
typedef ulong CtrlBound;
#endif
#define CTRL_UNBOUNDED (~(CtrlBound)0)

typedef struct {
    long card[4], stride[4];   // stride[3] is the innermost dimension's
    CtrlBound last, last_data; // the highest offsets allowed through ctrl_source and through data
    uint key;                  // the parameter's role
    short rank;
} CtrlDeviceView;

CTRL_DEVICE_FUNCTION CtrlOffset ctrl_scale(long index, long stride) {
    return (CtrlOffset)index * (CtrlOffset)stride;
}

// A negative offset is clamped too, as a large one. With no bound the comparison folds away.
CTRL_DEVICE_FUNCTION CtrlOffset ctrl_offset(CtrlBound last, CtrlOffset offset) {
    return (CtrlBound)offset > last ? (CtrlOffset)last : offset;
}

#endif
