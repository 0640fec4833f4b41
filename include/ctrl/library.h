/* What a CPULIB or CUDALIB kernel can ask of the lane that runs it. */
#ifndef CTRL_LIBRARY_H
#define CTRL_LIBRARY_H

#include <ctrl/detail/base.h>

/* The stream on which to enqueue the work: a cudaStream_t, or NULL on the CPU. */
CTRL_API void *Ctrl_Stream(void);

/* The lane's own handle: what `create` returned when this lane first asked with it. A NULL is not
 * kept. `destroy` may be NULL; it is called if the lane ends before the process does. */
CTRL_API void *Ctrl_LaneHandle(void *(*create)(void), void (*destroy)(void *handle));

/* At least `bytes` of the device's memory, for this launch alone. If there is none to be had, the
 * launch fails and the result is NULL. */
CTRL_API void *Ctrl_Workspace(size_t bytes);

#endif
