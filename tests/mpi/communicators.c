/* What a program may have done before it gives libctrl a communicator: set its locale, attached
 * attributes, and opened a controller on some of the ranks.
 *
 * Usage: ctrl-test-mpi-communicators all|some, the ranks that open the first controller. */
#include "check.h"
#include "kernels.h"

#include <locale.h>

static int copy_attribute(MPI_Comm old, int key, void *copies, void *in, void *out, int *kept) {
    (void)old, (void)key, (void)in, (void)out;
    ++*(int *)copies;
    *kept = 0;
    return MPI_SUCCESS;
}

static void work_on(MPI_Comm communicator) {
    PCtrl ctrl = Ctrl_OpenMpi(communicator, "cpu", CTRL_POLICY_ASYNC);
    HitTile_unsigned a = Ctrl_Alloc(ctrl, unsigned, hitNewShapeSize(30, 40));
    HitTile_unsigned b = Ctrl_Alloc(ctrl, unsigned, hitNewShapeSize(30, 40));
    for (int i = 0; i < 4; i++)
        Ctrl_Launch(ctrl, near, Ctrl_Threads(30, 40), i % 2 ? b : a, i % 2 ? a : b);
    Ctrl_Free(ctrl, a, b);
    Ctrl_Destroy(ctrl);
}

int main(int argc, char **argv) {
    CHECK(argc == 2, "give all or some");
    setlocale(LC_ALL, "");
    int level = 0, rank = 0, key = 0, copies = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_create_keyval(copy_attribute, MPI_COMM_NULL_DELETE_FN, &key, &copies);
    MPI_Comm_set_attr(MPI_COMM_WORLD, key, NULL);
    if (!strcmp(argv[1], "some") && rank == 0)
        work_on(MPI_COMM_SELF);
    work_on(MPI_COMM_WORLD);
    CHECK(copies == 0, "the program's attribute was copied %d times", copies);
    if (rank == 0)
        printf("%.1f\n", 0.5);
    return MPI_Finalize();
}
