/* The loop nest that runs a GENERIC or CPU body over one block of threads. */
#ifndef CTRL_DETAIL_CPU_LOOP_H
#define CTRL_DETAIL_CPU_LOOP_H

#include <ctrl/detail/prototype.h>

#define CTRL_CPU_BODY CTRL_INLINE

/* In the prototype: ctrl_call_NAME runs one thread. `ctrl_slot` picks its accumulators. */
#define CTRL_CPU_PROTOTYPE(name, parameters)                                            \
    CTRL_INLINE void ctrl_call_##name(                                                  \
        CtrlBody_##name *ctrl_body, CTRL_UNUSED const CtrlArguments_##name *ctrl_block, \
        CtrlIndex ctrl_id, CtrlIndex ctrl_count, CTRL_UNUSED int64_t ctrl_slot,         \
        CTRL_UNUSED bool ctrl_dense) {                                                  \
        CTRL_EACH(CTRL_AS_LOCAL, ctrl_block, parameters)                                \
        CTRL_EACH(CTRL_CPU_BIND, ~, parameters)                                         \
        ctrl_body(ctrl_id, ctrl_count CTRL_EACH(CTRL_AS_NAME, ~, parameters));          \
    }
#define CTRL_CPU_BIND(unused, role, type, name) \
    CTRL_BY_ROLE(role, BOOST_PP_EAT, CTRL_CPU_BIND_TILE)(role, name)
#define CTRL_CPU_BIND_TILE(role, name)            \
    if (ctrl_dense)                               \
        (name).view.stride[3] = 1;                \
    if (CTRL_ROLE_##role >= CTRL_ROLE_REDUCE_SUM) \
        (name).data += ctrl_slot;

/* In the definition: ctrl_run_NAME_KIND. */
#define CTRL_CPU_LOOPS(name, kind)                                                               \
    static void ctrl_run_##name##_##kind(const void *arguments, const CtrlBlock *given) {        \
        const CtrlArguments_##name local = *(const CtrlArguments_##name *)arguments;             \
        const CtrlBlock block = *given;                                                          \
        CtrlIndex id;                                                                            \
        for (id.x = block.begin.x; id.x < block.end.x; id.x++)                                   \
            for (id.y = block.begin.y; id.y < block.end.y; id.y++)                               \
                for (id.z = block.begin.z; id.z < block.end.z; id.z++)                           \
                    ctrl_call_##name(ctrl_body_##name##_##kind, &local, id, block.threads.count, \
                                     block.threads.rank == 1   ? id.x - block.begin.x            \
                                     : block.threads.rank == 2 ? id.y - block.begin.y            \
                                                               : id.z - block.begin.z,           \
                                     false);                                                     \
    }

#endif
