/* Launches the kernel that its argument names on fpga:0, and prints the tile. */
#include <ctrl/ctrl.h>
#include <stdio.h>
#include <string.h>

Ctrl_NewType(int);

CTRL_KERNEL_PROTO(k, 1, FPGA, 2, INVAL, int, n, OUT, HitTile_int, a);
CTRL_KERNEL_PROTO(stored, 1, FPGA, 2, INVAL, short, n, OUT, HitTile_int, a);
CTRL_KERNEL_PROTO(grouped, 1, FPGA, 2, INVAL, int, n, OUT, HitTile_int, a);
CTRL_KERNEL_CHAR(grouped, MANUAL, NDRANGE, 2, 4);
CTRL_KERNEL_PROTO(single, 1, FPGA, 2, INVAL, int, n, OUT, HitTile_int, a);
CTRL_KERNEL_CHAR(single, MANUAL, TASK, 1);

int main(int argc, char **argv) {
    const char *name = argc > 1 ? argv[1] : "k";
    PCtrl ctrl = Ctrl_Create(CTRL_TYPE_FPGA, CTRL_POLICY_ASYNC, 0, NULL);
    HitTile_int tile = Ctrl_Alloc(ctrl, int, hitNewShapeSize(2, 3));
    HitTile_int view = Ctrl_Select(int, tile, hitShape((0, 1), (1, 2)));
    const Ctrl_Thread threads = Ctrl_Threads(1, 2);
    if (strcmp(name, "stored") == 0)
        Ctrl_Launch(ctrl, stored, threads, 7, view);
    else if (strcmp(name, "grouped") == 0)
        Ctrl_Launch(ctrl, grouped, threads, 7, tile);
    else if (strcmp(name, "single") == 0)
        Ctrl_Launch(ctrl, single, threads, 7, tile);
    else
        Ctrl_Launch(ctrl, k, threads, 7, tile);
    for (int i = 0; i < 6; i++)
        printf("%d ", hit(tile, i));
    return Ctrl_Destroy(ctrl);
}
