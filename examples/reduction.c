/* The midpoint rule for pi, as a sum and a maximum over ten million threads. */
#include <ctrl/ctrl.h>
#include <stdio.h>

Ctrl_NewType(double);

CTRL_FUNCTION(double curve(double x) { return 4 / (1 + x * x); });

CTRL_KERNEL_PROTO(integrate, 1, GENERIC, 2, REDUCE_SUM, HitTile_double, area, REDUCE_MAX,
                  HitTile_double, peak);
CTRL_KERNEL(integrate, GENERIC, KHitTile_double area, KHitTile_double peak, {
    const double width = 1.0 / threadCount.x;
    const double height = curve((threadId.x + 0.5) * width);
    ctrl_reduce(area, height * width);
    ctrl_reduce(peak, height);
});

int main(void) {
    PCtrl ctrl = Ctrl_Open("auto", CTRL_POLICY_ASYNC);
    HitTile_double area = Ctrl_Alloc(ctrl, double, hitNewShapeSize(1));
    HitTile_double peak = Ctrl_Alloc(ctrl, double, hitNewShapeSize(1));

    Ctrl_Launch(ctrl, integrate, Ctrl_Threads(10000000), area, peak);

    printf("area %.8f, peak %.8f\n", hitGet(area, 0), hitGet(peak, 0));
    const bool right = fabs(hitGet(area, 0) - acos(-1)) < 1e-9 && fabs(hitGet(peak, 0) - 4) < 1e-9;
    Ctrl_Free(ctrl, area, peak);
    Ctrl_Destroy(ctrl);
    return !right;
}
