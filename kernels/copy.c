#include <kernels/copy.h>

#include <string.h>

#define DEFINE_COPY(name, T)                                                    \
    CTRL_KERNEL(name, CPU, int64_t width, KHitTile_##T from, KHitTile_##T to, { \
        int64_t first = threadId.x * width;                                     \
        memcpy(&hit(to, first), &hit(from, first), (size_t)width * sizeof(T));  \
    })

DEFINE_COPY(copy_floats, float);
DEFINE_COPY(copy_bytes, uint8_t);
