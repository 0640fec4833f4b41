/* What the checker and a body that it has compiled know of each other. It is C too. */
#ifndef CTRL_CHECK_INTERFACE_H
#define CTRL_CHECK_INTERFACE_H

typedef struct CtrlCheckedThread {
    const CtrlParameter *parameters;
    const void *arguments;
    CtrlIndex id, count, local_id, group_id, group_size;
    void *sink; /* takes the writes of a thread outside the space; NULL for the others */
} CtrlCheckedThread;

typedef struct CtrlCheckedBody {
    void (*run)(const CtrlCheckedThread *thread);
    /* The checker sets these. */
    int64_t (*offset)(const char *file, int line, bool writes, int count, int64_t parameter,
                      int64_t i, int64_t j, int64_t k, int64_t l);
    void (*barrier)(void);
} CtrlCheckedBody;

#endif
