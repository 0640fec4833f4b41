/* Uses every public macro. It must compile in silence as C and as C++, and give the same result. */
#include "Ctrl.h"

#define GAIN 3

typedef unsigned char Byte;
CTRL_DECLARE(typedef struct { float x, y; } Point;);
CTRL_FUNCTION(float product(float x, float y) { return x * y; });

Ctrl_NewType(float);
Ctrl_NewType(bool);
Ctrl_NewType(Byte);
Ctrl_NewType(Point);

CTRL_KERNEL_CHAR(measure, MANUAL, NDRANGE, 4);
CTRL_KERNEL_PROTO(measure, 1, GENERIC, 6, INVAL, unsigned int, count, INVAL, Point, shift, IN,
                  HitTile_Point, points, REDUCE_SUM, HitTile_float, sum, REDUCE_MIN, HitTile_float,
                  least, REDUCE_MAX, HitTile_float, most);
CTRL_KERNEL(measure, GENERIC, unsigned int count, Point shift, KHitTile_Point points,
            KHitTile_float sum, KHitTile_float least, KHitTile_float most, ({
                const float x = hitGet(points, threadId.x).x + shift.x, y = product(GAIN, count);
                ctrl_reduce(sum, x * y);
                ctrl_reduce(least, x);
                ctrl_reduce(most, x);
            }));

static void *make_handle(void) {
    return malloc(1);
}

CTRL_KERNEL_CHAR(mark, MANUAL, (GAIN + 1), 2);
CTRL_KERNEL_PROTO(mark, 7, GENERIC, GPU, CPU, CUDA, OPENCLGPU, CPULIB, CUDALIB, 1, OUT,
                  HitTile_Byte, t);
CTRL_KERNEL(mark, GENERIC, KHitTile_Byte t, { hit(t, threadId.x, threadId.y) = 1; });
CTRL_KERNEL(mark, GPU, KHitTile_Byte t, {
    ctrl_barrier();
    hit(t, threadId.x, threadId.y) = 2;
});
CTRL_KERNEL(mark, CPU, KHitTile_Byte t, { hit(t, threadId.x, threadId.y) = 3; });
CTRL_KERNEL(mark, CUDA, KHitTile_Byte t, {
    __syncthreads();
    hit(t, threadId.x, threadId.y) = 4;
});
CTRL_KERNEL(mark, OPENCLGPU, KHitTile_Byte t, { hit(t, threadId.x, threadId.y) = 5; });
CTRL_KERNEL(mark, CPULIB, KHitTile_Byte t, {
    if (Ctrl_Stream() || !Ctrl_LaneHandle(make_handle, free) || !Ctrl_Workspace(64))
        Ctrl_Fail("the lane is not a CPU's");
    hit_tileData(t)[hit_tileStride(t, 0) * (hit_tileDimCard(t, 0) - 1)] = 6;
});
CTRL_KERNEL(mark, CUDALIB, KHitTile_Byte t, { Ctrl_Fail("%d rows", (int)threadCount.x); });

CTRL_KERNEL_CHAR(idle, MANUAL, TASK, 1);
CTRL_KERNEL_PROTO(idle, 1, CPU, 0);
CTRL_KERNEL(idle, CPU, {});

#define ROLES(i) IN, HitTile_float, a##i, INVAL, int, b##i, IO, HitTile_float, c##i
#define PARAMETERS(i) KHitTile_float a##i, int b##i, KHitTile_float c##i
#define EIGHT(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#define SIXTEEN(f) EIGHT(f), f(8), f(9), f(10), f(11), f(12), f(13), f(14), f(15)
CTRL_KERNEL_PROTO(widest, 1, GENERIC, 48, SIXTEEN(ROLES));
CTRL_KERNEL(widest, GENERIC, SIXTEEN(PARAMETERS), { hit(c15, 0) = hit(a0, 0) + b15; });

CTRL_HOST_TASK_PROTO(nothing, 0);
CTRL_HOST_TASK(nothing, void) {}

CTRL_HOST_TASK_PROTO(note, 2, INVAL, const char *, text, OUT, HitTile_bool, flags);
CTRL_HOST_TASK(note, const char *text, HitTile_bool flags) {
    hit(flags, 1, 1, 1, 1) = *text == 'y';
}

static bool reduces(PCtrl ctrl) {
    Point memory[2] = {{1, 0}, {2, 0}};
    const Point shift = {10, 0};
    HitTile_Point points = Ctrl_Wrap(Point, memory, hitNewShapeSize(2));
    HitTile_float all = Ctrl_Alloc(ctrl, float, hitNewShapeSize(3));
    HitTile_float sum = Ctrl_Select(float, all, hitShape((0, 0)));
    HitTile_float most = Ctrl_Select(float, all, hitShape((2, 2)));
    Ctrl_MoveTo(ctrl, points, all);
    Ctrl_Launch(ctrl, measure, Ctrl_Threads(2), 2, shift, points, sum,
                Ctrl_Select(float, all, hitShape((1, 1, 1))), most);
#define ARGUMENTS(i) sum, i, most
    Ctrl_Launch(ctrl, widest, Ctrl_Threads(1), SIXTEEN(ARGUMENTS));
    Ctrl_MoveFrom(ctrl, all);
    Ctrl_ReadTile(ctrl, all);
    const bool right =
        Ctrl_TestTile(ctrl, all) && all.data[0] == 138 && all.data[1] == 11 && all.data[2] == 153;
    Ctrl_Free(ctrl, points, all);
    return right;
}

static bool marks(PCtrl ctrl) {
    HitTile_Byte bytes = hitNewTile(Byte, hitNewShapeSize(2, 3));
    HitTile_bool flags = hitNewTile(bool, hitNewShapeSize(2, 2, 2, 2));
    Ctrl_Thread threads;
    Ctrl_ThreadInit(threads, 2, 3);
    Ctrl_HostCopy(ctrl, Ctrl_Select(bool, flags, hitShape((0, 0), (0, 1), (0, 1), (0, 1))),
                  Ctrl_Select(bool, flags, hitShape((1, 1), (0, 1), (0, 1), (0, 1))));
    Ctrl_Discard(ctrl, bytes, flags);
    Ctrl_Launch(ctrl, mark, threads, bytes);
    Ctrl_Launch(ctrl, idle, Ctrl_Threads(1, 1, 1));
    Ctrl_HostTask(ctrl, nothing);
    Ctrl_HostTaskOn(ctrl, 1, note, "yes", flags);
    Ctrl_WaitTile(ctrl, bytes);
    const bool right = bytes.data[3] == 6 && hitGet(flags, 15);
    hit_tileFree(bytes);
    hit_tileFree(flags);
    return right;
}

int main(void) {
    bool right = false;
    __ctrl_block__(1) {
        PCtrl first = Ctrl_Open("cpu", CTRL_POLICY_ASYNC);
        PCtrl second = Ctrl_Create(CTRL_TYPE_CPU, CTRL_POLICY_SYNC, 0, NULL);
        right = reduces(first) && marks(second) && Ctrl_Device(first).units > 0 &&
                Ctrl_Traffic(first).uploaded == 0;
        Ctrl_GlobalSync(first);
        Ctrl_Destroy(first);
        Ctrl_Destroy(second);
    }
    return !right;
}
