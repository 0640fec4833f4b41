/* Kernels: one prototype, and an implementation for each kind of device that needs its own. */
#ifndef CTRL_KERNEL_H
#define CTRL_KERNEL_H

#include <ctrl/detail/kernel_definition.h>
#include <ctrl/detail/kernel_prototype.h>

#ifdef CTRL_FPGA_EXPORT
#include <ctrl/detail/fpga_export.h>
#endif

/* What every body may use without asking. */
#include <math.h>
#include <stdlib.h>

/* For a host compiler, CUDA's headers define this as nothing, and a CUDA body would lose it. */
#ifndef __CUDACC__
#undef __shared__
#define __shared__ __shared__
#endif

/* CTRL_KERNEL_PROTO(name, n, kinds..., m, role, type, name, ...); */
#define CTRL_KERNEL_PROTO(name, n, ...) \
    CTRL_KERNEL_PROTO_SPLIT(name, BOOST_PP_CAT(CTRL_KINDS_, n)(__VA_ARGS__, ~))

/* CTRL_KERNEL(name, kind, parameters..., { body }); after the prototype. The body sees `threadId`
 * and the space's extents, `threadCount`; a library kernel sees only the extents. */
#define CTRL_KERNEL(name, kind, ...)                                   \
    CTRL_KERNEL_SPLIT(name, kind, BOOST_PP_VARIADIC_SIZE(__VA_ARGS__), \
                      BOOST_PP_VARIADIC_TO_SEQ(~, __VA_ARGS__))

/* CTRL_KERNEL_CHAR(name, MANUAL, [NDRANGE or TASK,] sizes...); fixes the work-group. */
#define CTRL_KERNEL_CHAR(name, mode, ...) \
    CTRL_DECLARE_WORK_GROUP(name);        \
    const CtrlWorkGroup ctrl_work_group_##name = CTRL_WORK_GROUP_##mode(__VA_ARGS__)

/* Ctrl_Launch(ctrl, kernel, threads, arguments...) */
#define Ctrl_Launch(ctrl, kernel, ...) ctrl_launch_##kernel(CTRL_HERE, ctrl, __VA_ARGS__)

/* Declares structs, typedefs and enums for the host and for the bodies that follow. */
#define CTRL_DECLARE(...) \
    __VA_ARGS__           \
    CTRL_RECORD(CTRL_NULL, CTRL_TEXT(__VA_ARGS__), false)

/* Defines one helper function for the host and for the bodies that follow. */
#define CTRL_FUNCTION(...) \
    CTRL_INLINE __VA_ARGS__ CTRL_RECORD(CTRL_NULL, CTRL_TEXT(__VA_ARGS__), true)

/* Contributes to a tile whose role is REDUCE_SUM, REDUCE_MIN or REDUCE_MAX. */
#define ctrl_reduce(t, value)                                                          \
    do {                                                                               \
        const __typeof__(*(t).ctrl_partial + 0) ctrl_old = *(t).ctrl_partial;          \
        const __typeof__(*(t).ctrl_partial + 0) ctrl_new = (value);                    \
        *(t).ctrl_partial = (t).view.key == CTRL_ROLE_REDUCE_SUM ? ctrl_old + ctrl_new \
                            : (t).view.key == CTRL_ROLE_REDUCE_MIN                     \
                                ? (ctrl_new < ctrl_old ? ctrl_new : ctrl_old)          \
                                : (ctrl_new > ctrl_old ? ctrl_new : ctrl_old);         \
    } while (0)

#endif
