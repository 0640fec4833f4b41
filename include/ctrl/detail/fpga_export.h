/* `ctrl fpga build` compiles a file of GENERIC kernels with these in the place of their host code,
 * and loads the result to read their descriptors. */
#ifndef CTRL_DETAIL_FPGA_EXPORT_H
#define CTRL_DETAIL_FPGA_EXPORT_H

#include <ctrl/descriptor.h>

typedef struct CtrlExportedKernel {
    const struct CtrlExportedKernel *next;
    const CtrlPrototype *prototype;
    const CtrlImplementation *implementation;
} CtrlExportedKernel;

#ifdef CTRL_FPGA_EXPORT

CTRL_API const CtrlExportedKernel *ctrl_exported_kernels;
const CtrlExportedKernel *ctrl_exported_kernels __attribute__((weak));

#undef CTRL_CPU_PROTOTYPE
#undef CTRL_CPU_LOOPS
#undef CTRL_DEFINE_CPU
#undef CTRL_DEFINE_GENERIC

#define CTRL_CPU_PROTOTYPE(name, parameters)                                                     \
    CTRL_INLINE const CtrlPrototype *ctrl_describe_##name(void) {                                \
        static const CtrlParameter list[] = {                                                    \
            CTRL_EACH(CTRL_AS_DESCRIPTOR, CtrlArguments_##name, parameters){CTRL_NULL}};         \
        static const CtrlPrototype prototype = {#name,     list, ctrl_parameter_count_##name, 0, \
                                                CTRL_NULL, 0,    &ctrl_work_group_##name};       \
        return &prototype;                                                                       \
    }
#define CTRL_DEFINE_CPU(name, kind, parameters, body) CTRL_SEMICOLON
#undef CTRL_DEFINE_CPULIB
#define CTRL_DEFINE_CPULIB CTRL_DEFINE_CPU

#define CTRL_DEFINE_GENERIC(name, kind, parameters, body)                    \
    __attribute__((constructor(101))) static void ctrl_export_##name(void) { \
        static CtrlExportedKernel entry;                                     \
        entry.next = ctrl_exported_kernels;                                  \
        entry.prototype = ctrl_describe_##name();                            \
        entry.implementation = &ctrl_kernel_##name##_GENERIC;                \
        ctrl_exported_kernels = &entry;                                      \
    }                                                                        \
    CTRL_DEFINE_GPU(name, kind, parameters, body)

#endif

#endif
