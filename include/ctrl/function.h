/* Native kernels that a JSON file describes, called like functions: arrays in, arrays out. */
#ifndef CTRL_FUNCTION_H
#define CTRL_FUNCTION_H

#include <ctrl/array.h>

/* One of a description's inputs or outputs. */
typedef struct CtrlPort {
    const char *name;
    const CtrlType *type;
    int position;   /* among the kernel's parameters */
    bool scalar;    /* an input that is passed by value, or an output of one element */
    int64_t length; /* elements */
    int rank;       /* of `shape`; 0 if the description gives none */
    int64_t shape[CTRL_MAX_RANK];
} CtrlPort;

typedef struct CtrlDescription {
    const char *name;
    const CtrlPort *inputs, *outputs; /* in the file's order */
    int input_count, output_count;
    /* With these two, ctrl_launch_with runs it on tiles that stay on the device. It checks that
     * each has its port's length. */
    const CtrlPrototype *prototype;
    Ctrl_Thread threads;
} CtrlDescription;

/* Reads a description, or returns NULL after an error, which names the field. The result lasts as
 * long as the process, and the same files give the same pointer again. */
CTRL_API const CtrlDescription *ctrl_description_read(CtrlSite site, const char *path);

/* A description that is ready on one device. Several threads may call it at once. */
typedef struct CtrlFunction CtrlFunction;

/* Compiles or loads the kernel; NULL after an error. `device` is what Ctrl_Open takes. NULL or
 * "auto" takes CTRL_DEVICE if set, else the best device for which the description has a file. */
CTRL_API CtrlFunction *ctrl_function_open(CtrlSite site, const CtrlDescription *description,
                                          const char *device);
/* Every call must have been ended. NULL is ignored. */
CTRL_API void ctrl_function_close(CtrlFunction *function);
/* Frees the tiles that it keeps for the next call. */
CTRL_API void ctrl_function_trim(CtrlFunction *function);
/* Its own controller, which it destroys. */
CTRL_API PCtrl ctrl_function_controller(const CtrlFunction *function);

/* What to allocate for an output: a dense row-major array of its type, with no data. A scalar has
 * rank 0. An array has its port's shape, else that of the first input of the same length. */
CTRL_API CtrlArray ctrl_output_like(const CtrlDescription *description, int output,
                                    const CtrlArray *inputs, int input_count);

/* Where a call's time went, in seconds. */
typedef struct CtrlCallTimes {
    double conversion; /* between the caller's arrays and tiles, both ways */
    double transfer;   /* between the host and the device, both ways */
    double kernel;     /* from the launch until its end is known */
} CtrlCallTimes;

/* Runs the kernel once. The arrays may have any type and order, and go through ctrl_convert; a
 * large one that needs no conversion is used in place. Inputs are never written. Elements of an
 * output that the kernel leaves unwritten are 0.
 *
 * `times` is usually NULL: to fill it in, the call waits after each step. */
CTRL_API CtrlStatus ctrl_invoke(CtrlSite site, CtrlFunction *function, const CtrlArray *inputs,
                                int input_count, const CtrlArray *outputs, int output_count,
                                CtrlCallTimes *times);

/* The same in steps, for a caller that answers Ctrl-C. The arrays' memory must last until the call
 * is ended, even if nobody wants the result any more. */
typedef struct CtrlCall CtrlCall;

/* NULL after an error. */
CTRL_API CtrlCall *ctrl_invoke_begin(CtrlSite site, CtrlFunction *function, const CtrlArray *inputs,
                                     int input_count, const CtrlArray *outputs, int output_count);
/* Waits at most `seconds`, and says whether the device is done. */
CTRL_API bool ctrl_invoke_await(CtrlCall *call, double seconds);
/* Waits, fills in the outputs, and ends the call whatever the status. */
CTRL_API CtrlStatus ctrl_invoke_end(CtrlCall *call);

#endif
