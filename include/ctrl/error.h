/* The error model: by default an error is printed and ends the process. */
#ifndef CTRL_ERROR_H
#define CTRL_ERROR_H

#include <ctrl/detail/base.h>

typedef enum CtrlStatus {
    CTRL_OK = 0,
    CTRL_ERROR_INVALID,     /* a wrong argument, or a call that is not allowed here */
    CTRL_ERROR_NO_DEVICE,   /* the device is absent, or its backend cannot be loaded */
    CTRL_ERROR_NO_KERNEL,   /* the kernel has no implementation for the device */
    CTRL_ERROR_COMPILE,     /* the device's compiler refused a kernel */
    CTRL_ERROR_NO_MEMORY,   /* the host or the device is out of memory */
    CTRL_ERROR_TASK,        /* a task called Ctrl_Fail, or threw */
    CTRL_ERROR_DEVICE,      /* the driver refused one command */
    CTRL_ERROR_DEVICE_LOST, /* the device can run nothing more, and its memory is gone */
} CtrlStatus;

typedef enum CtrlErrorMode {
    CTRL_ERRORS_FATAL,
    CTRL_ERRORS_RETURN,
    /* For an interpreter. Calls return, and a failure that nobody has collected from a controller
     * opened in this mode is only printed at exit. */
    CTRL_ERRORS_HOSTED,
    CTRL_ERRORS_INHERIT, /* for a thread: the process's mode */
} CtrlErrorMode;

/* Sets the mode of the whole process, and returns the one that it replaces. */
CTRL_API CtrlErrorMode Ctrl_SetErrorMode(CtrlErrorMode mode);

/* The same for the calling thread alone. It is cheap enough to set and restore around each call. */
CTRL_API CtrlErrorMode Ctrl_SetThreadErrorMode(CtrlErrorMode mode);

/* The calling thread's latest error: its text ("" if none), valid until its next, and its code. */
CTRL_API const char *Ctrl_LastError(void);
CTRL_API CtrlStatus Ctrl_LastStatus(void);

/* Fails the running host task or library kernel, which should then return. */
#define Ctrl_Fail(...) ctrl_fail(CTRL_HERE, __VA_ARGS__)
CTRL_API void ctrl_fail(CtrlSite site, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
