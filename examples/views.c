/* Views are ordered by the elements that they share: disjoint ones run side by side. */
#include <ctrl/ctrl.h>
#include <stdio.h>

#define N 8

Ctrl_NewType(int);

CTRL_KERNEL_PROTO(add, 1, GENERIC, 2, INVAL, int, amount, IO, HitTile_int, t);
CTRL_KERNEL(add, GENERIC, int amount, KHitTile_int t,
            { hit(t, threadId.x, threadId.y) += amount; });

static void add_to(PCtrl ctrl, HitTile_int view, int amount) {
    Ctrl_Thread threads = Ctrl_Threads(hit_tileDimCard(view, 0), hit_tileDimCard(view, 1));
    Ctrl_Launch(ctrl, add, threads, amount, view);
}

int main(void) {
    PCtrl ctrl = Ctrl_Open("auto", CTRL_POLICY_ASYNC);
    HitTile_int grid = Ctrl_Alloc(ctrl, int, hitNewShapeSize(N, N));
    HitTile_int top = Ctrl_Select(int, grid, hitShape((0, N / 2 - 1), (0, N - 1)));
    HitTile_int bottom = Ctrl_Select(int, grid, hitShape((N / 2, N - 1), (0, N - 1)));
    HitTile_int odd_columns = Ctrl_Select(int, grid, hitShape((0, N - 1), (1, N - 1, 2)));

    add_to(ctrl, top, 1);
    add_to(ctrl, bottom, 2);       /* need not wait for the first */
    add_to(ctrl, odd_columns, 10); /* waits for both */

    int wrong = 0;
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) {
            printf("%3d", hitGet(grid, i, j));
            wrong += hitGet(grid, i, j) != (i < N / 2 ? 1 : 2) + j % 2 * 10;
        }
        printf("\n");
    }
    Ctrl_Free(ctrl, grid);
    Ctrl_Destroy(ctrl);
    return wrong != 0;
}
