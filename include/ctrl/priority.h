/* Priorities: which of the requests that are ready runs first. They never change a result. */
#ifndef CTRL_PRIORITY_H
#define CTRL_PRIORITY_H

#include <ctrl/controller.h>

/* For the controller's later requests. Any int: higher is more urgent, and the default is 0. */
#define Ctrl_SetPriority(ctrl, priority) ctrl_set_priority(CTRL_HERE, ctrl, priority)
CTRL_API CtrlStatus ctrl_set_priority(CtrlSite site, PCtrl ctrl, int priority);

/* Ctrl_LaunchWithPriority(ctrl, priority, kernel, threads, arguments...) */
#define Ctrl_LaunchWithPriority(ctrl, priority, kernel, ...) \
    ctrl_priority_end(                                       \
        (ctrl_priority_begin(priority), ctrl_launch_##kernel(CTRL_HERE, ctrl, __VA_ARGS__)))

/* Between these, the calling thread's requests have this priority instead of their controller's.
 * The second returns its argument. */
CTRL_API void ctrl_priority_begin(int priority);
CTRL_API CtrlStatus ctrl_priority_end(CtrlStatus status);

/* The order of launches of equal priority on an accelerator. */
typedef enum CtrlSchedule {
    CTRL_SCHEDULE_AFFINITY,   /* side by side, and those of the loaded FPGA binary first */
    CTRL_SCHEDULE_FIRST_COME, /* one at a time, as they become ready */
} CtrlSchedule;

/* For the later launches on the controller's device, by any controller. */
#define Ctrl_SetSchedule(ctrl, schedule) ctrl_set_schedule(CTRL_HERE, ctrl, schedule)
CTRL_API CtrlStatus ctrl_set_schedule(CtrlSite site, PCtrl ctrl, CtrlSchedule schedule);

/* How many FPGA binaries the controller's device has loaded so far. */
#define Ctrl_Reloads(ctrl) ctrl_reloads(CTRL_HERE, ctrl)
CTRL_API uint64_t ctrl_reloads(CtrlSite site, PCtrl ctrl);

#endif
