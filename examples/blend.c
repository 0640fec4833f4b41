/* A kernel, a host task and plain host code share two tiles, and no transfer is written. */
#include <ctrl/ctrl.h>
#include <stdio.h>

Ctrl_NewType(float);

CTRL_KERNEL_PROTO(blend, 1, GENERIC, 3, INVAL, float, w, IN, HitTile_float, a, IO, HitTile_float,
                  b);

CTRL_KERNEL(blend, GENERIC, float w, KHitTile_float a, KHitTile_float b,
            { hit(b, threadId.x, threadId.y) += w * hit(a, threadId.x, threadId.y); });

CTRL_HOST_TASK_PROTO(show, 1, IN, HitTile_float, b);
CTRL_HOST_TASK(show, HitTile_float b) {
    printf("%g\n", hit(b, 2, 3));
}

int main(void) {
    PCtrl ctrl = Ctrl_Open("auto", CTRL_POLICY_ASYNC);
    HitTile_float a = Ctrl_Alloc(ctrl, float, hitNewShapeSize(600, 800));
    HitTile_float b = Ctrl_Alloc(ctrl, float, hitNewShapeSize(600, 800));
    hit(a, 2, 3) = 4;

    Ctrl_Thread threads;
    Ctrl_ThreadInit(threads, 600, 800);
    for (int i = 0; i < 3; i++) {
        Ctrl_Launch(ctrl, blend, threads, 0.5f, a, b);
        Ctrl_HostTask(ctrl, show, b); /* 2, 4, 6 */
    }
    float last = hit(b, 2, 3); /* waits, fetches: 6 */
    Ctrl_Free(ctrl, a, b);
    Ctrl_Destroy(ctrl);
    return last != 6;
}
