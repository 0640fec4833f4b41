/* Runs one kernel on the device that its argument names. */
#include <ctrl/ctrl.h>

Ctrl_NewType(int);

CTRL_KERNEL_PROTO(store, 1, GENERIC, 2, INVAL, int, value, OUT, HitTile_int, out);
CTRL_KERNEL(store, GENERIC, int value, KHitTile_int out, { hit(out, threadId.x) = value; });

int main(int argc, char **argv) {
    PCtrl ctrl = Ctrl_Open(argc > 1 ? argv[1] : "auto", CTRL_POLICY_ASYNC);
    HitTile_int out = Ctrl_Alloc(ctrl, int, hitNewShapeSize(1));
    Ctrl_Launch(ctrl, store, Ctrl_Threads(1), 42, out);
    const int found = hitGet(out, 0);
    Ctrl_Free(ctrl, out);
    Ctrl_Destroy(ctrl);
    return found != 42;
}
