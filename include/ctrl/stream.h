/* Stream pipelines: a chain of operators, written once as C text, through which tuples flow on any
 * device. The structs hold all of a definition, so a program may fill them in without the macros.
 * A member that is 0 or NULL takes its default. */
#ifndef CTRL_STREAM_H
#define CTRL_STREAM_H

#include <ctrl/controller.h>
#include <ctrl/detail/declarations.h>

#define CTRL_MAX_OPERATORS 64
#define CTRL_MAX_STATES 16

/* A compute phase sees the tuple `in`, and `out`: a copy of `in` if their types are one, and
 * otherwise zeros. Any phase sees its operator's state by name, and `replica`. */
typedef enum CtrlOperatorKind {
    CTRL_SOURCE,    /* takes the host's tuples; its compute phase, if any, is a Map's */
    CTRL_GENERATOR, /* sets `out` from `index`, ctrl_random() and ctrl_uniform() */
    CTRL_MAP,       /* sets `out` */
    CTRL_FILTER,    /* returns whether `in` goes on */
    CTRL_FLAT_MAP,  /* calls ctrl_emit(tuple) up to `fanout` times */
    CTRL_WINDOW,    /* the same for each window: `count`, ctrl_window(i), ctrl_window_sum() */
    CTRL_SINK,      /* gives the host its tuples; its compute phase, if any, is a Map's */
    CTRL_COLLECTOR, /* ends them on the device */
} CtrlOperatorKind;

/* Which replica of the next operator gets a tuple. */
typedef enum CtrlDispatch {
    CTRL_DISPATCH_AUTO, /* KEY_BY if that has a key, FORWARD if it has one replica, else in turn */
    CTRL_FORWARD,       /* its only one */
    CTRL_ROUND_ROBIN,   /* each in turn */
    CTRL_ROUND_ROBIN_NON_BLOCKING, /* any that has room */
    CTRL_KEY_BY,                   /* its key modulo its replicas */
    CTRL_BROADCAST,                /* all */
} CtrlDispatch;

/* The order in which a replica takes what it is sent. */
typedef enum CtrlGather {
    CTRL_GATHER_BLOCKING,     /* that of a serial run, for which it may have to wait */
    CTRL_GATHER_NON_BLOCKING, /* as it arrives */
} CtrlGather;

typedef enum CtrlStateKind {
    CTRL_STATE_PRIVATE,  /* for each replica; on an FPGA, in registers */
    CTRL_STATE_LOCAL,    /* for each replica; on an FPGA, in on-chip memory */
    CTRL_STATE_GLOBAL,   /* for each replica, in the device's memory */
    CTRL_STATE_SHARED,   /* for all replicas; none may use an element that another writes */
    CTRL_STATE_CONSTANT, /* for all replicas, which only read it */
    CTRL_STATE_KEYED,    /* for each key; a compute phase sees that of its tuple's key */
} CtrlStateKind;

/* An array of `count` elements, which start as zeros. */
typedef struct CtrlState {
    const char *name;
    CtrlStateKind kind;
    CtrlType type;
    int64_t count;
} CtrlState;

/* The `size` latest values of a key, after every `slide` of its tuples. */
typedef struct CtrlWindow {
    int size, slide;   /* with no slide, it tumbles */
    const char *value; /* an expression of `in`; by default `in` itself */
    CtrlType type;     /* of that value */
} CtrlWindow;

typedef struct CtrlOperator {
    const char *name;
    CtrlOperatorKind kind;
    CtrlSite site;                     /* where `compute` begins, if that is known */
    CtrlType in, out;                  /* by default: what the operator before it sends, and `in` */
    const char *compute, *begin, *end; /* C statements */
    int replicas;
    CtrlDispatch dispatch; /* to the next operator */
    CtrlGather gather;     /* from the one before */
    int depth;             /* of its output channels, on an FPGA */
    int fanout;            /* the most tuples that one phase may emit */
    const char *key;       /* an integer expression of `in`, which `compute` sees as `key` */
    int64_t keys;          /* for a window or keyed state: every key is from 0 to keys - 1 */
    CtrlWindow window;
    int state_count;
    CtrlState states[CTRL_MAX_STATES];
} CtrlOperator;

typedef enum CtrlTransfer {
    CTRL_TRANSFER_COPY, /* each batch is copied and launched, beside the others' compute */
    CTRL_TRANSFER_RING, /* a resident kernel takes them from memory that it shares with the host */
} CtrlTransfer;

typedef struct CtrlPipeline {
    const char *name;
    const CtrlOperator *operators;
    int operator_count;
    /* The types and helpers that the operators use: a file's list, plain C, or both. */
    const CtrlDeclaration *declarations;
    const char *source;
    bool cplusplus; /* a struct's tag in `declarations` also names its type */

    int64_t batch;        /* tuples in a micro-batch */
    int buffers;          /* batches in flight */
    double flush_seconds; /* how long a tuple may wait for its batch to fill; below 0, for ever */
    CtrlTransfer transfer;

    int64_t tuples; /* how many a Generator makes; by default it runs until Ctrl_EndStream */
    uint64_t seed;  /* of its random numbers */

    /* If set, it is given a Sink's tuples on the stream's thread, and nothing is popped. It returns
     * false to cancel the stream. */
    bool (*consume)(void *context, const void *tuples, int64_t count);
    void *context;
} CtrlPipeline;

/* Each of these is a CtrlOperator. `...` is its compute phase, as { statements }. */
#define Ctrl_Source(name, T) CTRL_OPERATOR(name, CTRL_SOURCE, T, T, CTRL_NULL)
#define Ctrl_Generator(name, T, ...) \
    CTRL_OPERATOR(name, CTRL_GENERATOR, T, T, CTRL_TEXT(__VA_ARGS__))
#define Ctrl_Map(name, In, Out, ...) CTRL_OPERATOR(name, CTRL_MAP, In, Out, CTRL_TEXT(__VA_ARGS__))
#define Ctrl_Filter(name, T, ...) CTRL_OPERATOR(name, CTRL_FILTER, T, T, CTRL_TEXT(__VA_ARGS__))
#define Ctrl_FlatMap(name, In, Out, fanout, ...) \
    ctrl_with_fanout(CTRL_OPERATOR(name, CTRL_FLAT_MAP, In, Out, CTRL_TEXT(__VA_ARGS__)), fanout)
#define Ctrl_Window(name, In, Out, window, ...) \
    ctrl_with_window(CTRL_OPERATOR(name, CTRL_WINDOW, In, Out, CTRL_TEXT(__VA_ARGS__)), window)
#define Ctrl_Sink(name, T) CTRL_OPERATOR(name, CTRL_SINK, T, T, CTRL_NULL)
#define Ctrl_Collector(name, T, ...) \
    CTRL_OPERATOR(name, CTRL_COLLECTOR, T, T, CTRL_TEXT(__VA_ARGS__))

/* Each is a CtrlWindow that keeps `value`, of type T, from each tuple. */
#define Ctrl_Sliding(size, slide, T, value) \
    ctrl_window_of(size, slide, CTRL_TEXT(value), CTRL_TYPE_OF(T))
#define Ctrl_Tumbling(size, T, value) Ctrl_Sliding(size, 0, T, value)

/* These add to the CtrlOperator `op`. */
#define Ctrl_Key(op, expression, count) \
    ((void)((op).key = CTRL_TEXT(expression), (op).keys = (count)))
#define Ctrl_State(op, kind, T, name, count) \
    ctrl_add_state(&(op), #name, CTRL_STATE_##kind, CTRL_TYPE_OF(T), count)
#define Ctrl_Begin(op, ...) ((void)((op).begin = CTRL_TEXT(__VA_ARGS__)))
#define Ctrl_End(op, ...) ((void)((op).end = CTRL_TEXT(__VA_ARGS__)))

/* A CtrlPipeline of an array of operators, with this file's CTRL_DECLARE and CTRL_FUNCTION. */
#define Ctrl_Pipeline(name, operators, count) ctrl_pipeline_of(#name, operators, count)

/* A running pipeline. Any threads may call it at once, until Ctrl_CloseStream. */
typedef struct CtrlStream CtrlStream;

/* Checks the pipeline, copies it and compiles it for the controller's device; NULL after an error.
 * It starts at the first push, pop, end or wait, so its state can be set before that. */
#define Ctrl_OpenStream(ctrl, pipeline) ctrl_stream_open(CTRL_HERE, ctrl, pipeline)
CTRL_API CtrlStream *ctrl_stream_open(CtrlSite site, PCtrl ctrl, const CtrlPipeline *pipeline);

/* What a push or a pop returns in the place of a count. */
enum {
    CTRL_STREAM_ENDED = -1,  /* it has been cancelled; or for a pop, it has no more tuples */
    CTRL_STREAM_FAILED = -2, /* see Ctrl_LastError */
};

/* Copies tuples into a replica of the Source, waiting for room, and returns how many it took. That
 * is all of them, unless `seconds` is 0 or more and passes first. */
#define Ctrl_Push(stream, tuples, count) Ctrl_PushTo(stream, 0, tuples, count)
#define Ctrl_PushTo(stream, replica, tuples, count) \
    ctrl_stream_push(CTRL_HERE, stream, replica, tuples, sizeof *(tuples), count, -1)
CTRL_API int64_t ctrl_stream_push(CtrlSite site, CtrlStream *stream, int replica,
                                  const void *tuples, size_t tuple_size, int64_t count,
                                  double seconds);

/* Waits for the Sink's tuples, copies out 1 to `capacity` of them, and returns how many. It returns
 * 0 if `seconds` is 0 or more and passes first. */
#define Ctrl_Pop(stream, tuples, capacity) Ctrl_PopWithin(stream, tuples, capacity, -1)
#define Ctrl_PopWithin(stream, tuples, capacity, seconds) \
    ctrl_stream_pop(CTRL_HERE, stream, tuples, sizeof *(tuples), capacity, seconds)
CTRL_API int64_t ctrl_stream_pop(CtrlSite site, CtrlStream *stream, void *tuples, size_t tuple_size,
                                 int64_t capacity, double seconds);

/* Sends the batches that are not full yet. */
#define Ctrl_FlushStream(stream) ctrl_stream_flush(CTRL_HERE, stream)
CTRL_API CtrlStatus ctrl_stream_flush(CtrlSite site, CtrlStream *stream);

/* The same, and waits until what comes of the tuples pushed so far can be popped, or is consumed.
 */
#define Ctrl_SyncStream(stream) ctrl_stream_sync(CTRL_HERE, stream)
CTRL_API CtrlStatus ctrl_stream_sync(CtrlSite site, CtrlStream *stream);

/* No more tuples come. Those in the pipeline go on, and then each operator's end phase runs. */
#define Ctrl_EndStream(stream) ctrl_stream_end(CTRL_HERE, stream)
CTRL_API CtrlStatus ctrl_stream_end(CtrlSite site, CtrlStream *stream);

/* Waits until the last end phase has run. Returns CTRL_STREAM_ENDED, CTRL_STREAM_FAILED, or 0 if
 * `seconds` is 0 or more and passes first. */
#define Ctrl_WaitStream(stream) ctrl_stream_wait(CTRL_HERE, stream, -1)
CTRL_API int ctrl_stream_wait(CtrlSite site, CtrlStream *stream, double seconds);

/* Drops what is in the pipeline, runs no end phase, and makes every call that waits return. */
#define Ctrl_CancelStream(stream) ctrl_stream_cancel(CTRL_HERE, stream)
CTRL_API CtrlStatus ctrl_stream_cancel(CtrlSite site, CtrlStream *stream);

/* Ends the stream, waits for it, and frees it with the tuples that nobody has popped. It reports a
 * failure that no other call has. */
#define Ctrl_CloseStream(stream) ctrl_stream_close(CTRL_HERE, stream)
CTRL_API CtrlStatus ctrl_stream_close(CtrlSite site, CtrlStream *stream);

/* Copy a whole state, replica after replica or key after key, after the tuples pushed so far and
 * before later ones. Given the elements of one replica or key, a set gives them to all. */
#define Ctrl_SetState(stream, op, name, values, count) \
    ctrl_stream_set(CTRL_HERE, stream, #op, #name, values, sizeof *(values), count)
#define Ctrl_GetState(stream, op, name, values, count) \
    ctrl_stream_get(CTRL_HERE, stream, #op, #name, values, sizeof *(values), count)
CTRL_API CtrlStatus ctrl_stream_set(CtrlSite site, CtrlStream *stream, const char *op,
                                    const char *name, const void *values, size_t value_size,
                                    int64_t count);
CTRL_API CtrlStatus ctrl_stream_get(CtrlSite site, CtrlStream *stream, const char *op,
                                    const char *name, void *values, size_t value_size,
                                    int64_t count);

/* Of the batches that have come through so far. */
typedef struct CtrlStreamStats {
    int64_t tuples_in, tuples_out, batches;
    int64_t batch;  /* the tuples of a full one */
    double seconds; /* from the first tuple's entry to the last batch's result */
    double tuples_per_second;
    /* Seconds from the entry of a batch's first tuple until its result is ready, for that share of
     * the tuples. */
    double latency_50, latency_95, latency_99, latency_max;
} CtrlStreamStats;

#define Ctrl_StreamStats(stream) ctrl_stream_stats(CTRL_HERE, stream)
CTRL_API CtrlStreamStats ctrl_stream_stats(CtrlSite site, CtrlStream *stream);

/* Writes the pipeline as a kernel file, of which `ctrl fpga build` makes one binary. */
#define Ctrl_WriteFpgaSource(pipeline, file) ctrl_pipeline_write(CTRL_HERE, pipeline, file)
CTRL_API CtrlStatus ctrl_pipeline_write(CtrlSite site, const CtrlPipeline *pipeline,
                                        const char *file);

/* The rest serves the macros above. */

#ifdef __cplusplus
#define CTRL_ZEROS \
    {}
#else
#define CTRL_ZEROS \
    { 0 }
#endif

#define CTRL_TYPE_OF(T) ctrl_type_from(CTRL_TEXT(T), CTRL_TYPE_CLASS(T), sizeof(T), __alignof__(T))
#define CTRL_OPERATOR(name, kind, In, Out, compute) \
    ctrl_operator_of(CTRL_HERE, #name, kind, CTRL_TYPE_OF(In), CTRL_TYPE_OF(Out), compute)

CTRL_INLINE CtrlType ctrl_type_from(const char *name, CtrlTypeClass type_class, size_t size,
                                    size_t alignment) {
    CtrlType type = {name, type_class, size, alignment};
    return type;
}

CTRL_INLINE CtrlWindow ctrl_window_of(int size, int slide, const char *value, CtrlType type) {
    CtrlWindow window = {size, slide, value, type};
    return window;
}

CTRL_INLINE CtrlOperator ctrl_operator_of(CtrlSite site, const char *name, CtrlOperatorKind kind,
                                          CtrlType in, CtrlType out, const char *compute) {
    CtrlOperator op = CTRL_ZEROS;
    op.name = name;
    op.kind = kind;
    op.site = site;
    op.in = in;
    op.out = out;
    op.compute = compute;
    return op;
}

CTRL_INLINE CtrlOperator ctrl_with_fanout(CtrlOperator op, int fanout) {
    op.fanout = fanout;
    return op;
}

CTRL_INLINE CtrlOperator ctrl_with_window(CtrlOperator op, CtrlWindow window) {
    op.window = window;
    return op;
}

/* One too many is counted, so that opening the stream refuses it. */
CTRL_INLINE void ctrl_add_state(CtrlOperator *op, const char *name, CtrlStateKind kind,
                                CtrlType type, int64_t count) {
    const CtrlState state = {name, kind, type, count};
    if (op->state_count < CTRL_MAX_STATES)
        op->states[op->state_count] = state;
    op->state_count++;
}

CTRL_INLINE CtrlPipeline ctrl_pipeline_of(const char *name, const CtrlOperator *operators,
                                          int count) {
    CtrlPipeline pipeline = {name,      operators,          count, ctrl_declarations,
                             CTRL_NULL, CTRL_CPLUSPLUS,     0,     0,
                             0,         CTRL_TRANSFER_COPY, 0,     0,
                             CTRL_NULL, CTRL_NULL};
    return pipeline;
}

#endif
