/* What the macros record about a kernel or host task. The core and the backends read it. */
#ifndef CTRL_DESCRIPTOR_H
#define CTRL_DESCRIPTOR_H

#include <ctrl/shape.h>

#define CTRL_MAX_PARAMETERS 48

typedef enum CtrlTypeClass {
    CTRL_CLASS_OPAQUE, /* a struct or union */
    CTRL_CLASS_BOOL,
    CTRL_CLASS_SIGNED,
    CTRL_CLASS_UNSIGNED,
    CTRL_CLASS_REAL,
    CTRL_CLASS_POINTER,
} CtrlTypeClass;

typedef struct CtrlType {
    const char *name; /* as the user spelled it */
    CtrlTypeClass type_class;
    size_t size, alignment;
} CtrlType;

typedef enum CtrlRole {
    CTRL_ROLE_INVAL,
    CTRL_ROLE_IN,
    CTRL_ROLE_OUT,
    CTRL_ROLE_IO,
    CTRL_ROLE_REDUCE_SUM, /* the reductions come last */
    CTRL_ROLE_REDUCE_MIN,
    CTRL_ROLE_REDUCE_MAX,
} CtrlRole;

typedef struct CtrlParameter {
    const char *name;
    CtrlRole role;
    size_t offset; /* in the argument block: of the value, or of a CtrlTile */
    CtrlType type; /* of the value, or of the tile's elements */
} CtrlParameter;

typedef enum CtrlKind {
    CTRL_KIND_GENERIC,
    CTRL_KIND_GPU,
    CTRL_KIND_CPU,
    CTRL_KIND_CUDA,
    CTRL_KIND_OPENCLGPU,
    CTRL_KIND_FPGA,
    CTRL_KIND_CPULIB,
    CTRL_KIND_CUDALIB,
    CTRL_KIND_HOST_TASK,
    /* Kernels that take plain pointers. `site.file` is the file's absolute path. */
    CTRL_KIND_NATIVE_SOURCE, /* OpenCL C, whose text is `body` */
    CTRL_KIND_NATIVE_BINARY, /* an aocx or xclbin; a prototype may have several */
} CtrlKind;

/* One Ctrl_NewType, CTRL_DECLARE or CTRL_FUNCTION of a source file. */
typedef struct CtrlDeclaration {
    const struct CtrlDeclaration *next; /* the file's others, in no particular order */
    int order;                          /* rises through the file */
    CtrlSite site;
    const CtrlType *tile_type; /* Ctrl_NewType */
    const char *text;          /* the other two, with the user's macros expanded */
    bool is_function;
} CtrlDeclaration;

/* The threads that one call of a host-compiled kernel runs: begin <= threadId < end. */
typedef struct CtrlBlock {
    Ctrl_Thread threads;
    CtrlIndex begin, end;
    /* Every tile's innermost stride is 1, and every extent of the space is below 2^31. */
    bool dense;
    /* No tile that is written overlaps another argument. */
    bool distinct;
} CtrlBlock;

/* One CTRL_KERNEL or CTRL_HOST_TASK. */
typedef struct CtrlImplementation {
    CtrlKind kind;
    CtrlSite site;
    /* The host's code, for GENERIC, CPU, the library kinds and host tasks. For a reduction the
     * tile's data is a row of accumulators, one for each index of the block's last dimension. */
    void (*run)(const void *arguments, const CtrlBlock *block);
    /* The text, for GENERIC, GPU, CUDA and OPENCLGPU, with the user's macros expanded. */
    const char *parameters;
    const char *body;
    /* The declarations that it can use are those of this list with a lower order. */
    const CtrlDeclaration *const *declarations;
    int order;
    bool cplusplus; /* the language of that text: sqrt and abs, for one, differ between the two */
    void *prepared; /* the runtime's */
} CtrlImplementation;

/* CTRL_KERNEL_CHAR. The sizes are in threadId order, and 1 where none was given. */
typedef struct CtrlWorkGroup {
    bool task;
    int size[3];
} CtrlWorkGroup;

typedef enum CtrlPattern {
    CTRL_PATTERN_END, /* ends a list */
    CTRL_PATTERN_ALL,
    CTRL_PATTERN_BLOCK,
    CTRL_PATTERN_ROWS,
    CTRL_PATTERN_COLUMNS,
} CtrlPattern;

/* One tile of a CTRL_KERNEL_ACCESS. */
typedef struct CtrlAccess {
    size_t offset; /* its parameter's */
    CtrlPattern pattern;
    unsigned halo[3]; /* how far around a block it is read */
} CtrlAccess;

/* One CTRL_KERNEL_PROTO or CTRL_HOST_TASK_PROTO. */
typedef struct CtrlPrototype {
    const char *name;
    const CtrlParameter *parameters;
    int parameter_count;
    size_t arguments_size;
    CtrlImplementation *const *implementations;
    int implementation_count;
    const CtrlWorkGroup *work_group; /* NULL if the runtime chooses */
    const CtrlAccess *access;        /* a list, or NULL if none was declared */
} CtrlPrototype;

#endif
