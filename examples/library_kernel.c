/* One kernel, two implementations: the C library's qsort on a CPU, and a rank count elsewhere.
 * A CUDALIB kernel has the same form, and enqueues its work on Ctrl_Stream(). */
#include <ctrl/ctrl.h>
#include <stdio.h>
#include <string.h>

#define N 1000

Ctrl_NewType(int);

CTRL_KERNEL_PROTO(sort, 2, GENERIC, CPULIB, 2, IN, HitTile_int, keys, OUT, HitTile_int, sorted);

CTRL_KERNEL(sort, GENERIC, KHitTile_int keys, KHitTile_int sorted, {
    const int key = hit(keys, threadId.x);
    int64_t rank = 0;
    for (int64_t i = 0; i < threadCount.x; i++)
        rank += hit(keys, i) < key || (hit(keys, i) == key && i < threadId.x);
    hit(sorted, rank) = key;
});

static int compare(const void *a, const void *b) {
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

/* This body runs once for each launch, not once for each thread. */
CTRL_KERNEL(sort, CPULIB, KHitTile_int keys, KHitTile_int sorted, {
    if (hit_tileStride(keys, 0) != 1 || hit_tileStride(sorted, 0) != 1) {
        Ctrl_Fail("qsort needs tiles without gaps");
        return;
    }
    memcpy(hit_tileData(sorted), hit_tileData(keys), threadCount.x * sizeof(int));
    qsort(hit_tileData(sorted), threadCount.x, sizeof(int), compare);
});

int main(void) {
    PCtrl ctrl = Ctrl_Open("auto", CTRL_POLICY_ASYNC);
    HitTile_int keys = Ctrl_Alloc(ctrl, int, hitNewShapeSize(N));
    HitTile_int sorted = Ctrl_Alloc(ctrl, int, hitNewShapeSize(N));
    for (int i = 0; i < N; i++)
        hit(keys, i) = i * 37 % N / 2; /* 0 to N/2 - 1, twice each, shuffled */

    Ctrl_Launch(ctrl, sort, Ctrl_Threads(N), keys, sorted);

    int wrong = 0;
    for (int i = 0; i < N; i++)
        wrong += hitGet(sorted, i) != i / 2;
    printf("%d of %d keys are out of place on %s\n", wrong, N, Ctrl_Device(ctrl).name);
    Ctrl_Free(ctrl, keys, sorted);
    Ctrl_Destroy(ctrl);
    return wrong != 0;
}
