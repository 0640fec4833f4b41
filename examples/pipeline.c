/* Read, compute, write. With a host lane for each end, reading a frame need not wait for the
 * writing of earlier ones. */
#include <ctrl/ctrl.h>
#include <stdio.h>

enum { FRAMES = 50, SAMPLES = 1 << 16, BUFFERS = 3 };
enum { READER, WRITER };

Ctrl_NewType(int);

CTRL_HOST_TASK_PROTO(produce, 2, INVAL, int, frame, OUT, HitTile_int, samples);
CTRL_HOST_TASK(produce, int frame, HitTile_int samples) {
    for (int i = 0; i < SAMPLES; i++)
        hit(samples, i) = frame + i;
}

CTRL_KERNEL_PROTO(amplify, 1, GENERIC, 2, IN, HitTile_int, quiet, OUT, HitTile_int, loud);
CTRL_KERNEL(amplify, GENERIC, KHitTile_int quiet, KHitTile_int loud,
            { hit(loud, threadId.x) = 3 * hit(quiet, threadId.x); });

/* A lane runs its tasks one at a time and in order, so `written` needs no lock. */
CTRL_HOST_TASK_PROTO(consume, 2, IN, HitTile_int, samples, INVAL, int *, written);
CTRL_HOST_TASK(consume, HitTile_int samples, int *written) {
    for (int i = 0; i < SAMPLES; i++) {
        if (hit(samples, i) != 3 * (*written + i)) {
            Ctrl_Fail("sample %d of frame %d is %d", i, *written, hit(samples, i));
            return;
        }
    }
    ++*written;
}

int main(void) {
    PCtrl ctrl = Ctrl_Open("auto", CTRL_POLICY_ASYNC);
    HitTile_int quiet[BUFFERS], loud[BUFFERS];
    for (int b = 0; b < BUFFERS; b++) {
        quiet[b] = Ctrl_Alloc(ctrl, int, hitNewShapeSize(SAMPLES));
        loud[b] = Ctrl_Alloc(ctrl, int, hitNewShapeSize(SAMPLES));
    }

    int written = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        const int b = frame % BUFFERS;
        Ctrl_HostTaskOn(ctrl, READER, produce, frame, quiet[b]);
        Ctrl_Launch(ctrl, amplify, Ctrl_Threads(SAMPLES), quiet[b], loud[b]);
        Ctrl_HostTaskOn(ctrl, WRITER, consume, loud[b], &written);
    }
    Ctrl_GlobalSync(ctrl);
    printf("%d frames\n", written);

    for (int b = 0; b < BUFFERS; b++)
        Ctrl_Free(ctrl, quiet[b], loud[b]);
    Ctrl_Destroy(ctrl);
    return written != FRAMES;
}
