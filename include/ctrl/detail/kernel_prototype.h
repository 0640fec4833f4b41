/* What CTRL_KERNEL_PROTO and CTRL_KERNEL_CHAR expand to. */
#ifndef CTRL_DETAIL_KERNEL_PROTOTYPE_H
#define CTRL_DETAIL_KERNEL_PROTOTYPE_H

#include <ctrl/detail/cpu_loop.h>
#include <ctrl/detail/prototype.h>

#include <boost/preprocessor/punctuation/is_begin_parens.hpp>

CTRL_API CtrlStatus ctrl_launch(CtrlSite site, PCtrl ctrl, const CtrlPrototype *prototype,
                                const Ctrl_Thread *threads, const void *arguments);

/* Each gathers its kinds into a sequence, and leaves the parameters after it. */
#define CTRL_KINDS_1(a, ...) (a), __VA_ARGS__
#define CTRL_KINDS_2(a, ...) (a) CTRL_KINDS_1(__VA_ARGS__)
#define CTRL_KINDS_3(a, ...) (a) CTRL_KINDS_2(__VA_ARGS__)
#define CTRL_KINDS_4(a, ...) (a) CTRL_KINDS_3(__VA_ARGS__)
#define CTRL_KINDS_5(a, ...) (a) CTRL_KINDS_4(__VA_ARGS__)
#define CTRL_KINDS_6(a, ...) (a) CTRL_KINDS_5(__VA_ARGS__)
#define CTRL_KINDS_7(a, ...) (a) CTRL_KINDS_6(__VA_ARGS__)
#define CTRL_KINDS_8(a, ...) (a) CTRL_KINDS_7(__VA_ARGS__)

#define CTRL_KERNEL_PROTO_SPLIT(...) CTRL_KERNEL_PROTO_LISTS(__VA_ARGS__)
#define CTRL_KERNEL_PROTO_LISTS(name, kinds, m, ...) \
    CTRL_KERNEL_PROTO_OF(name, kinds, m, CTRL_PARAMETERS(m, __VA_ARGS__))

#define CTRL_DECLARE_KIND(r, name, kind) CTRL_DECLARE_KIND_OF(name, kind)
#define CTRL_DECLARE_KIND_OF(name, kind)                                 \
    enum { ctrl_prototype_of_##name##_lists_##kind = CTRL_KIND_##kind }; \
    CTRL_EXTERN CtrlImplementation ctrl_kernel_##name##_##kind;          \
    CTRL_SECOND(CTRL_STANDS_IN_FOR_##kind, BOOST_PP_EAT, ~)(name)

/* An FPGA kernel's body is in a binary, so its prototype is all that the host has. */
#define CTRL_STANDS_IN_FOR_FPGA ~, CTRL_DEFINE_STAND_IN
/* clang-format off */
#define CTRL_DEFINE_STAND_IN(name)                                                             \
    /* NOLINTNEXTLINE(misc-definitions-in-headers) */                                          \
    __attribute__((weak)) CtrlImplementation ctrl_kernel_##name##_FPGA = {                     \
        CTRL_KIND_FPGA, {__FILE__, __LINE__}, CTRL_NULL, CTRL_NULL, CTRL_NULL, CTRL_NULL, 0,   \
        false, CTRL_NULL};
/* clang-format on */

#define CTRL_POINT_TO_KIND(r, name, kind) CTRL_POINT_TO_KIND_OF(name, kind)
#define CTRL_POINT_TO_KIND_OF(name, kind) &ctrl_kernel_##name##_##kind,

#define CTRL_CHECK_KERNEL_ROLE(data, role, type, name) \
    CTRL_BY_ROLE(role, CTRL_CHECK_VALUE, CTRL_CHECK_TILE)(role, type, name)
#define CTRL_CHECK_VALUE(role, type, name)                          \
    CTRL_STATIC_ASSERT(CTRL_TYPE_CLASS(type) != CTRL_CLASS_POINTER, \
                       "a kernel cannot take the pointer " #name ": pass a tile (Ctrl_Wrap)");
#define CTRL_CHECK_TILE(role, type, name)                                               \
    CTRL_STATIC_ASSERT(CTRL_ROLE_##role < CTRL_ROLE_REDUCE_SUM ||                       \
                           (CTRL_TYPE_CLASS(CtrlElement_##type) >= CTRL_CLASS_SIGNED && \
                            CTRL_TYPE_CLASS(CtrlElement_##type) <= CTRL_CLASS_REAL &&   \
                            sizeof(CtrlElement_##type) <= 8),                           \
                       "the reduction " #name " needs a tile of integers, floats or doubles");

/* Weak, so that they may be absent, or stand in a header that many files include. */
#define CTRL_DECLARE_WORK_GROUP(name) \
    CTRL_EXTERN const CtrlWorkGroup ctrl_work_group_##name __attribute__((weak))
#define CTRL_DECLARE_ACCESS(name) \
    CTRL_EXTERN const CtrlAccess ctrl_access_##name[] __attribute__((weak))

#define CTRL_KERNEL_PROTO_OF(name, kinds, m, parameters)                                        \
    CTRL_EACH(CTRL_CHECK_KERNEL_ROLE, ~, parameters)                                            \
    CTRL_DEFINE_BLOCK(CtrlArguments_##name, parameters)                                         \
    enum { ctrl_parameter_count_##name = (m) };                                                 \
    typedef void CtrlBody_##name(CtrlIndex,                                                     \
                                 CtrlIndex CTRL_EACH(CTRL_AS_PARAMETER, ~, parameters));        \
    BOOST_PP_SEQ_FOR_EACH(CTRL_DECLARE_KIND, name, kinds)                                       \
    CTRL_DECLARE_WORK_GROUP(name);                                                              \
    CTRL_DECLARE_ACCESS(name);                                                                  \
    CTRL_CPU_PROTOTYPE(name, parameters)                                                        \
    CTRL_UNUSED static inline CtrlStatus ctrl_launch_##name(                                    \
        CtrlSite ctrl_at, PCtrl ctrl_controller,                                                \
        Ctrl_Thread ctrl_space CTRL_EACH(CTRL_AS_PARAMETER, ~, parameters)) {                   \
        static CtrlImplementation *const ctrl_implementations[] = {                             \
            BOOST_PP_SEQ_FOR_EACH(CTRL_POINT_TO_KIND, name, kinds)};                            \
        CTRL_DESCRIBE_CALL(#name, CtrlArguments_##name, m, parameters, &ctrl_work_group_##name, \
                           ctrl_access_##name)                                                  \
        return ctrl_launch(ctrl_at, ctrl_controller, &ctrl_prototype, &ctrl_space,              \
                           &ctrl_arguments);                                                    \
    }                                                                                           \
    CTRL_SEMICOLON

/* A leading NDRANGE or TASK is told from a size by whether a probe before it expands. */
#define CTRL_WORK_GROUP_MANUAL(...) \
    CTRL_WORK_GROUP_OF(CTRL_WORK_GROUP_MODE(CTRL_FIRST(__VA_ARGS__, ~)), __VA_ARGS__)
#define CTRL_WORK_GROUP_MODE(first) \
    BOOST_PP_IIF(BOOST_PP_IS_BEGIN_PARENS(first), CTRL_MODE_NONE, CTRL_MODE_PROBE)(first)
#define CTRL_MODE_NONE(first) CTRL_GROUP_SIZES
#define CTRL_MODE_PROBE(first) CTRL_SECOND(CTRL_MODE_IS_##first, CTRL_GROUP_SIZES, ~)
#define CTRL_MODE_IS_NDRANGE ~, CTRL_GROUP_NDRANGE
#define CTRL_MODE_IS_TASK ~, CTRL_GROUP_TASK
#define CTRL_SECOND(...) CTRL_SECOND_OF(__VA_ARGS__)
#define CTRL_SECOND_OF(first, second, ...) second
#define CTRL_WORK_GROUP_OF(mode, ...) mode(__VA_ARGS__, 1, 1, 1, ~)
#define CTRL_GROUP_SIZES(x, y, z, ...) \
    {                                  \
        false, {                       \
            x, y, z                    \
        }                              \
    }
#define CTRL_GROUP_NDRANGE(mode, x, y, z, ...) \
    {                                          \
        false, {                               \
            x, y, z                            \
        }                                      \
    }
#define CTRL_GROUP_TASK(mode, x, y, z, ...) \
    {                                       \
        true, {                             \
            x, y, z                         \
        }                                   \
    }

#endif
