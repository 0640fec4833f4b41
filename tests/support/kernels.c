#include "support/kernels.h"

#define FOR_MY_ELEMENTS(statement)                               \
    if (rank == 1) {                                             \
        statement(0, threadId.x);                                \
    } else if (rank == 2) {                                      \
        statement(0, threadId.x, threadId.y);                    \
    } else if (rank == 3) {                                      \
        statement(0, threadId.x, threadId.y, threadId.z);        \
    } else {                                                     \
        for (int w = 0; w < depth; w++)                          \
            statement(w, threadId.x, threadId.y, threadId.z, w); \
    }

#define THREAD_NUMBER ((threadId.x * threadCount.y + threadId.y) * threadCount.z + threadId.z)
#define COUNT_UP(w, ...) hit(to, __VA_ARGS__) = first + (uint32_t)(THREAD_NUMBER * depth + w)
#define ASSIGN(w, ...) hit(to, __VA_ARGS__) = hit(from, __VA_ARGS__)
#define BLEND(w, ...) hit(to, __VA_ARGS__) = 3 * hit(to, __VA_ARGS__) + hitGet(from, __VA_ARGS__)
#define ADD_UP(w, ...) ctrl_reduce(to, hit(from, __VA_ARGS__))

CTRL_KERNEL(count_up, GENERIC, int rank, int depth, uint32_t first, KHitTile_uint32_t to,
            {FOR_MY_ELEMENTS(COUNT_UP)});

CTRL_KERNEL(assign, GENERIC, int rank, int depth, KHitTile_uint32_t from, KHitTile_uint32_t to,
            {FOR_MY_ELEMENTS(ASSIGN)});

CTRL_KERNEL(blend, GENERIC, int rank, int depth, KHitTile_uint32_t from, KHitTile_uint32_t to,
            {FOR_MY_ELEMENTS(BLEND)});

CTRL_KERNEL(add_up, GENERIC, int rank, int depth, KHitTile_uint32_t from, KHitTile_uint32_t to,
            {FOR_MY_ELEMENTS(ADD_UP)});

#define SMEAR(i, j)                                                       \
    hit(to, i, j) = 3 * hit(to, i, j) + hit(from, i > 1 ? i - 2 : 0, j) + \
                    hit(from, i < threadCount.x - 1 ? i + 1 : i, j) +     \
                    hit(from, i, j > 0 ? j - 1 : 0)

CTRL_KERNEL(smear, GENERIC, KHitTile_uint32_t from, KHitTile_uint32_t to,
            { SMEAR(threadId.x, threadId.y); });
CTRL_KERNEL(smear_views, GENERIC, KHitTile_uint32_t from, KHitTile_uint32_t to,
            { SMEAR(threadId.x, threadId.y); });
CTRL_KERNEL(smear_views, CPULIB, KHitTile_uint32_t from, KHitTile_uint32_t to, {
    for (int64_t i = 0; i < threadCount.x; i++)
        for (int64_t j = 0; j < threadCount.y; j++)
            SMEAR(i, j);
});

CTRL_KERNEL(mock_refuse_source, GENERIC, KHitTile_uint32_t to, {});
CTRL_KERNEL(mock_refuse_source, GPU, KHitTile_uint32_t to, { hit(to, 0) = not_declared; });
CTRL_KERNEL(mock_refuse_launch, GENERIC, KHitTile_uint32_t to, {});
CTRL_KERNEL(mock_lose_device, GENERIC, KHitTile_uint32_t to, {});
