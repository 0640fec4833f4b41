/* Prints what a step of a 3-D stencil with a reduction costs the busiest rank, in slabs, pencils
 * and cubes. Run it with mpirun, and give the side of the grid. */
#include <ctrl/mpi.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

Ctrl_NewType(float);

CTRL_KERNEL_PROTO(shift, 1, GENERIC, 3, IN, HitTile_float, a, OUT, HitTile_float, b, REDUCE_SUM,
                  HitTile_float, total);
CTRL_KERNEL_ACCESS(shift, a, CTRL_HALO(1), b, CTRL_BLOCK);
CTRL_KERNEL(shift, GENERIC, KHitTile_float a, KHitTile_float b, KHitTile_float total, {
    bool inside = threadId.x > 0 && threadId.y > 0 && threadId.z > 0;
    float value = inside ? hit(a, threadId.x - 1, threadId.y - 1, threadId.z - 1) : 1;
    hit(b, threadId.x, threadId.y, threadId.z) = value;
    ctrl_reduce(total, value);
});

int main(int argc, char **argv) {
    const long side = argc > 1 ? strtol(argv[1], NULL, 10) : 60;
    const HitShape shape = hitNewShapeSize(side, side, side);
    const CtrlTopology topologies[] = {Ctrl_Topology(0), Ctrl_Topology(0, 0),
                                       Ctrl_Topology(0, 0, 0)};
    PCtrl ctrl = Ctrl_OpenWorld("auto", CTRL_POLICY_ASYNC);
    for (int i = 0; i < 3; i++) {
        HitTile_float a = Ctrl_Distribute(ctrl, float, shape, Ctrl_Blocks(topologies[i]));
        HitTile_float b = Ctrl_Distribute(ctrl, float, shape, Ctrl_Blocks(topologies[i]));
        HitTile_float total = Ctrl_Alloc(ctrl, float, hitNewShapeSize(1));

        const CtrlRankInfo before = Ctrl_RankInfo(ctrl);
        Ctrl_Launch(ctrl, shift, Ctrl_Threads(side, side, side), a, b, total);
        const CtrlRankInfo after = Ctrl_RankInfo(ctrl);

        uint64_t most[] = {after.messages - before.messages, after.bytes - before.bytes,
                           after.held};
        MPI_Allreduce(MPI_IN_PLACE, most, 3, MPI_UINT64_T, MPI_MAX, MPI_COMM_WORLD);
        if (after.rank == 0)
            printf("%d-D: sends %" PRIu64 " messages of %" PRIu64 " bytes, holds %" PRIu64
                   "; sum %g\n",
                   i + 1, most[0], most[1], most[2], hitGet(total, 0));
        Ctrl_Free(ctrl, a, b, total);
    }
    Ctrl_Destroy(ctrl);
    return 0;
}
