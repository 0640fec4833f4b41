/* Usage: ctrl-test-mpi-faults FAULT. Each is committed by the last rank, and must end the job.
 * With no fault, each rank prints the cores that it may use. */
#define _GNU_SOURCE
#include "check.h"
#include "kernels.h"

#include <sched.h>

int main(int argc, char **argv) {
    CHECK(argc == 2, "name a fault");
    Ctrl_SetErrorMode(CTRL_ERRORS_RETURN);
    PCtrl ctrl = Ctrl_OpenWorld("cpu", CTRL_POLICY_ASYNC);
    const char *fault = Ctrl_Rank(ctrl) == Ctrl_Ranks(ctrl) - 1 ? argv[1] : "";
    const HitShape shape = hitNewShapeSize(30, strcmp(fault, "shape") ? 40 : 41);
    const CtrlLayout layout = Ctrl_Blocks(Ctrl_Topology(strcmp(fault, "topology") ? 0 : 5));
    HitTile_unsigned a = Ctrl_Distribute(ctrl, unsigned, shape, layout);
    HitTile_unsigned b = Ctrl_Alloc(ctrl, unsigned, shape);

    if (!strcmp(fault, "hit"))
        hit(a, 0, 0) = 1;
    if (!strcmp(fault, "exit"))
        return 3;
    if (!strcmp(fault, "leave")) {
        Ctrl_Launch(ctrl, near, Ctrl_Threads(30, 40), a, b);
        return 3;
    }
    if (!strcmp(argv[1], "leave"))
        MPI_Barrier(MPI_COMM_WORLD);
    if (!strcmp(fault, "return"))
        return 0;
    if (!strcmp(argv[1], "kernel"))
        Ctrl_Launch(ctrl, refuse, Ctrl_Threads(30, 40), a);
    for (int i = !strcmp(fault, "skip"); i < 4; i++)
        Ctrl_Launch(ctrl, near, Ctrl_Threads(30, 40), i % 2 ? b : a, i % 2 ? a : b);
    Ctrl_GlobalSync(ctrl);

    cpu_set_t mask;
    CHECK(sched_getaffinity(0, sizeof mask, &mask) == 0, "there is no mask");
    printf("cores");
    for (int core = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &mask))
            printf(" %d", core);
    puts("");
    return 0;
}
