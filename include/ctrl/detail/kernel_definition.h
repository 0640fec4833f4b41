/* What CTRL_KERNEL expands to: host code, text for a device's compiler, or both. */
#ifndef CTRL_DETAIL_KERNEL_DEFINITION_H
#define CTRL_DETAIL_KERNEL_DEFINITION_H

#include <ctrl/detail/cpu_loop.h>

#include <boost/preprocessor/punctuation/remove_parens.hpp>
#include <boost/preprocessor/seq/elem.hpp>
#include <boost/preprocessor/seq/first_n.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>

/* `parts` is a placeholder, the parameters, then the body, which is at index `count`. */
#define CTRL_KERNEL_SPLIT(name, kind, count, parts)                                                \
    CTRL_STATIC_ASSERT((count) <= ctrl_parameter_count_##name + 1,                                 \
                       "kernel " #name " has more parameters than its prototype, or its body has " \
                       "a top-level comma: write such a body as ({ ... })");                       \
    CTRL_KERNEL_OF(name, kind, BOOST_PP_SEQ_TAIL(BOOST_PP_SEQ_FIRST_N(count, parts)),              \
                   (BOOST_PP_REMOVE_PARENS(BOOST_PP_SEQ_ELEM(count, parts))))

#define CTRL_KERNEL_OF(name, kind, parameters, body)                                      \
    void ctrl_signature_##name##_##kind(                                                  \
        CtrlIndex, CtrlIndex BOOST_PP_SEQ_FOR_EACH(CTRL_AFTER_COMMA, , parameters));      \
    CTRL_STATIC_ASSERT(CTRL_SAME_TYPE(ctrl_signature_##name##_##kind, CtrlBody_##name),   \
                       "the parameters of kernel " #name " differ from its prototype's"); \
    CTRL_DEFINE_##kind(name, kind, parameters, body)
#define CTRL_AFTER_COMMA(r, prefix, parameter) , prefix parameter

#define CTRL_DEFINE_GENERIC(name, kind, parameters, body) \
    CTRL_HOST_BODY(name, kind, parameters, body)          \
    CTRL_CPU_LOOPS(name, kind, parameters, body)          \
    CTRL_IMPLEMENTATION(name, kind, ctrl_run_##name##_##kind, CTRL_TEXTS(parameters, body))
#define CTRL_DEFINE_CPU(name, kind, parameters, body) \
    CTRL_HOST_BODY(name, kind, parameters, body)      \
    CTRL_CPU_LOOPS(name, kind, parameters, body)      \
    CTRL_IMPLEMENTATION(name, kind, ctrl_run_##name##_##kind, CTRL_NULL, CTRL_NULL)
#define CTRL_DEFINE_GPU(name, kind, parameters, body) \
    CTRL_IMPLEMENTATION(name, kind, CTRL_NULL, CTRL_TEXTS(parameters, body))
#define CTRL_DEFINE_CUDA CTRL_DEFINE_GPU
#define CTRL_DEFINE_OPENCLGPU CTRL_DEFINE_GPU
#define CTRL_DEFINE_CPULIB(name, kind, parameters, body)                                     \
    static void ctrl_body_##name##_##kind(                                                   \
        CTRL_UNUSED CtrlIndex ctrl_no_thread,                                                \
        CTRL_UNUSED CtrlIndex threadCount CTRL_BODY_PARAMETERS(parameters))                  \
        BOOST_PP_REM body static void ctrl_run_##name##_##kind(const void *arguments,        \
                                                               const CtrlBlock *block) {     \
        ctrl_call_##name(ctrl_body_##name##_##kind, (const CtrlArguments_##name *)arguments, \
                         block->begin, block->threads.count, 0, false);                      \
    }                                                                                        \
    CTRL_IMPLEMENTATION(name, kind, ctrl_run_##name##_##kind, CTRL_NULL, CTRL_NULL)
#define CTRL_DEFINE_CUDALIB CTRL_DEFINE_CPULIB
#define CTRL_DEFINE_FPGA(name, kind, parameters, body) \
    CTRL_STATIC_ASSERT(false,                          \
                       "an FPGA kernel needs a file that begins #define CTRL_FPGA_KERNEL_FILE")

#define CTRL_BODY_PARAMETERS(parameters) \
    BOOST_PP_SEQ_FOR_EACH(CTRL_AFTER_COMMA, CTRL_UNUSED, parameters)
#define CTRL_HOST_BODY(name, kind, parameters, body)                              \
    CTRL_CPU_BODY void ctrl_body_##name##_##kind(                                 \
        CTRL_UNUSED const CtrlIndex threadId,                                     \
        CTRL_UNUSED const CtrlIndex threadCount CTRL_BODY_PARAMETERS(parameters)) \
        BOOST_PP_REM body

/* The text of the parameters has a comma before each. */
#define CTRL_TEXTS(parameters, body) \
    CTRL_TEXT(BOOST_PP_SEQ_FOR_EACH(CTRL_AFTER_COMMA, , parameters)), CTRL_TEXT body

#define CTRL_IMPLEMENTATION(name, kind, run, ...)          \
    CtrlImplementation ctrl_kernel_##name##_##kind = {     \
        (CtrlKind)ctrl_prototype_of_##name##_lists_##kind, \
        {__FILE__, __LINE__},                              \
        run,                                               \
        __VA_ARGS__,                                       \
        &ctrl_declarations,                                \
        __COUNTER__,                                       \
        CTRL_CPLUSPLUS,                                    \
        CTRL_NULL}

#endif
