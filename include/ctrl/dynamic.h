/* Kernels and host tasks that are made while the program runs, and what a language binding needs
 * to launch them. Every function copies the texts and arrays that it is given. */
#ifndef CTRL_DYNAMIC_H
#define CTRL_DYNAMIC_H

#include <ctrl/array.h>

/* A piece of C, and where its first line stands. With no file, errors call it "<body of NAME>" or
 * "<declarations of NAME>" and count its lines from 1. */
typedef struct CtrlText {
    const char *text;
    CtrlSite site;
} CtrlText;

/* What stands between the braces of a CTRL_KERNEL: GENERIC, GPU, CPU, CUDA or OPENCLGPU. */
typedef struct CtrlKernelBody {
    CtrlKind kind;
    CtrlText source;
} CtrlKernelBody;

/* Defines a kernel from text, or returns NULL after an error. The result serves ctrl_launch and
 * ctrl_launch_with, and its `parameters` say what they take. It lasts as long as the process, and
 * the same text gives the same pointer again.
 *
 *   signature  NAME(parameter, ...) [GROUP(sizes...) or TASK]
 *   parameter  [INVAL] TYPE NAME, or ROLE TYPE NAME [pattern] for a tile of TYPE
 *   ROLE       IN, OUT, IO, REDUCE_SUM, REDUCE_MIN or REDUCE_MAX, in either case
 *   pattern    BLOCK, HALO(distances...), ROWS, COLUMNS or ALL, as in CTRL_KERNEL_ACCESS
 *   TYPE       what ctrl_type_named takes, or a typedef of the declarations
 *
 * as in "blur(float w, IN float a HALO(1), OUT float b BLOCK) GROUP(16, 16)".
 *
 * `declarations` is NULL, or plain C: macros, typedefs, structs, enums and functions. HitTile_T
 * exists for each arithmetic type and typedef T. The system's C compiler ($CC, else cc) checks the
 * text now, and compiles it for the CPU at the first launch there. Both results are cached. */
CTRL_API const CtrlPrototype *ctrl_define(CtrlSite site, const char *signature,
                                          const CtrlText *declarations,
                                          const CtrlKernelBody *bodies, int body_count);

/* The same for one GENERIC body. `declarations` may be NULL. */
CTRL_API const CtrlPrototype *ctrl_define_generic(CtrlSite site, const char *signature,
                                                  const char *declarations, const char *body);

/* Defines a native kernel, which takes each value as it is and a plain pointer for each tile, from
 * .cl files for OpenCL devices and .aocx or .xclbin files for FPGAs. A device takes the first file
 * that suits it. The last dimension of a thread space is get_global_id(0). */
CTRL_API const CtrlPrototype *ctrl_define_native(CtrlSite site, const char *signature,
                                                 const char *const *files, int file_count);

/* The kind of this name, in either case, or -1. */
CTRL_API int ctrl_kind_named(const char *name);
/* "IN", "REDUCE_SUM"; and the role of this name, in either case, or -1. */
CTRL_API const char *ctrl_role_name(CtrlRole role);
CTRL_API int ctrl_role_named(const char *name);

/* Compiles or loads now what the first launch on this controller would. */
CTRL_API CtrlStatus ctrl_prepare(CtrlSite site, PCtrl ctrl, const CtrlPrototype *prototype);

/* A value, or if `value` is NULL a tile. */
typedef struct CtrlArgument {
    const CtrlType *type; /* of the value, or of the tile's elements */
    const void *value;
    CtrlTile tile;
} CtrlArgument;

/* ctrl_launch, with the arguments checked against the parameters. Values are converted as by
 * ctrl_convert, and a tile must have its parameter's type. With no `threads`, the space is the
 * shape of the first OUT or IO tile, else of the first IN tile. A tile that the body plainly
 * indexes with threadId must be large enough for the space. */
CTRL_API CtrlStatus ctrl_launch_with(CtrlSite site, PCtrl ctrl, const CtrlPrototype *prototype,
                                     const Ctrl_Thread *threads, const CtrlArgument *arguments,
                                     int count);

/* A host task that is a function and its context. */
typedef struct CtrlClosure {
    const char *name; /* for errors and traces */
    /* `tiles` hold the addresses that this task must use. It fails by calling Ctrl_Fail. */
    void (*run)(void *context, const CtrlTile *tiles, int count);
    /* NULL, or called exactly once, on any thread, when the task has run, been dropped or been
     * refused. It may not call libctrl. */
    void (*release)(void *context);
    void *context;
} CtrlClosure;

/* Ctrl_HostTaskOn for a closure. Each tile has a role: IN, OUT or IO. */
CTRL_API CtrlStatus ctrl_host_closure(CtrlSite site, PCtrl ctrl, int lane,
                                      const CtrlClosure *closure, const CtrlTile *tiles,
                                      const CtrlRole *roles, int count);

/* Waits that can be given up. Each starts the transfers that are missing, waits at most `seconds`,
 * and says whether the call that it stands for would now return at once, with or without an error.
 * To answer Ctrl-C, repeat one with a short time, and then make that call. */

/* For ctrl_wait_tiles and ctrl_free if `write`, else for ctrl_read_tiles. `ctrl` may be NULL. To
 * let go of a wrapped array without waiting, keep it until this is true with 0 seconds. */
CTRL_API bool ctrl_await_tiles(CtrlSite site, PCtrl ctrl, const CtrlTile *tiles, int count,
                               bool write, double seconds);
/* For ctrl_sync and ctrl_destroy. */
CTRL_API bool ctrl_await_sync(CtrlSite site, PCtrl ctrl, double seconds);

/* What hit() does when a tile's guard is closed, but with errors as the mode says. */
CTRL_API CtrlStatus ctrl_try_take(CtrlSite site, CtrlTile tile, bool read_only);

/* A site whose text lasts as long as the process, as a request's must. Equal names share a copy.
 * A binding that has no place to name passes a site whose file is NULL. */
CTRL_API CtrlSite ctrl_lasting_site(const char *file, int line);

#endif
