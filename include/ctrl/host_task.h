/* Host tasks: ordinary functions that run on the host, ordered by their tiles and their lane. */
#ifndef CTRL_HOST_TASK_H
#define CTRL_HOST_TASK_H

#include <ctrl/detail/prototype.h>

#define CTRL_MAX_HOST_LANES 256

/* CTRL_HOST_TASK_PROTO(name, m, role, type, name, ...); */
#define CTRL_HOST_TASK_PROTO(name, ...) \
    CTRL_HOST_TASK_PROTO_OF(name, CTRL_FIRST(__VA_ARGS__, ~), CTRL_PARAMETERS(__VA_ARGS__, ~))

/* CTRL_HOST_TASK(name, parameters...) { body }. Write `void` for no parameters. */
#define CTRL_HOST_TASK(name, ...)                                                                  \
    static void ctrl_task_body_##name(__VA_ARGS__);                                                \
    static void ctrl_task_run_##name(const void *arguments, CTRL_UNUSED const CtrlBlock *block) {  \
        CTRL_STATIC_ASSERT(CTRL_SAME_TYPE(ctrl_task_body_##name, CtrlTaskBody_##name),             \
                           "the parameters of host task " #name " differ from its prototype's");   \
        ctrl_task_call_##name(ctrl_task_body_##name, (const CtrlTaskArguments_##name *)arguments); \
    }                                                                                              \
    CtrlImplementation ctrl_task_##name = {CTRL_KIND_HOST_TASK,                                    \
                                           {__FILE__, __LINE__},                                   \
                                           ctrl_task_run_##name,                                   \
                                           CTRL_NULL,                                              \
                                           CTRL_NULL,                                              \
                                           CTRL_NULL,                                              \
                                           0,                                                      \
                                           CTRL_CPLUSPLUS,                                         \
                                           CTRL_NULL};                                             \
    static void ctrl_task_body_##name(__VA_ARGS__)

/* Ctrl_HostTask(ctrl, task, arguments...): in issue order with the controller's others. */
#define Ctrl_HostTask(ctrl, ...) Ctrl_HostTaskOn(ctrl, 0, __VA_ARGS__)

/* The same, ordered only within a lane from 0 to CTRL_MAX_HOST_LANES - 1. */
#define Ctrl_HostTaskOn(ctrl, lane, task, ...) \
    ctrl_task_issue_##task(CTRL_HERE, ctrl, lane, ##__VA_ARGS__)

/* The rest serves the macros above. */

CTRL_API CtrlStatus ctrl_host_task(CtrlSite site, PCtrl ctrl, int lane,
                                   const CtrlPrototype *prototype, const void *arguments);

/* CTRL_LIST(macro, m, parameters, none) is what `macro` makes, less its first comma. */
#define CTRL_LIST(macro, m, parameters, none) \
    BOOST_PP_IF(m, CTRL_LIST_SOME, CTRL_LIST_NONE)(macro, parameters, none)
#define CTRL_LIST_SOME(macro, parameters, none) CTRL_REST(~CTRL_EACH(macro, ~, parameters))
#define CTRL_LIST_NONE(macro, parameters, none) none
#define CTRL_REST(...) CTRL_REST_OF(__VA_ARGS__)
#define CTRL_REST_OF(first, ...) __VA_ARGS__

#define CTRL_CHECK_TASK_ROLE(data, role, type, name)            \
    CTRL_STATIC_ASSERT(CTRL_ROLE_##role < CTRL_ROLE_REDUCE_SUM, \
                       "a host task cannot reduce: give " #name " the role OUT");

#define CTRL_HOST_TASK_PROTO_OF(name, m, parameters)                                              \
    CTRL_EACH(CTRL_CHECK_TASK_ROLE, ~, parameters)                                                \
    CTRL_DEFINE_BLOCK(CtrlTaskArguments_##name, parameters)                                       \
    typedef void CtrlTaskBody_##name(CTRL_LIST(CTRL_AS_PARAMETER, m, parameters, void));          \
    CTRL_EXTERN CtrlImplementation ctrl_task_##name;                                              \
    CTRL_INLINE void ctrl_task_call_##name(                                                       \
        CtrlTaskBody_##name *ctrl_body, CTRL_UNUSED const CtrlTaskArguments_##name *ctrl_block) { \
        CTRL_EACH(CTRL_AS_LOCAL, ctrl_block, parameters)                                          \
        ctrl_body(CTRL_LIST(CTRL_AS_NAME, m, parameters, ));                                      \
    }                                                                                             \
    CTRL_UNUSED static inline CtrlStatus ctrl_task_issue_##name(                                  \
        CtrlSite ctrl_at, PCtrl ctrl_controller,                                                  \
        int ctrl_lane CTRL_EACH(CTRL_AS_PARAMETER, ~, parameters)) {                              \
        static CtrlImplementation *const ctrl_implementations[] = {&ctrl_task_##name};            \
        CTRL_DESCRIBE_CALL(#name, CtrlTaskArguments_##name, m, parameters, CTRL_NULL, CTRL_NULL)  \
        return ctrl_host_task(ctrl_at, ctrl_controller, ctrl_lane, &ctrl_prototype,               \
                              &ctrl_arguments);                                                   \
    }                                                                                             \
    CTRL_SEMICOLON

#endif
