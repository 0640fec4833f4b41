/* Prints each rank's number and the device that it gets. Usage: ctrl-test-mpi-devices NAME */
#include "check.h"

int main(int argc, char **argv) {
    CHECK(argc == 2, "give a device's name");
    PCtrl ctrl = Ctrl_OpenWorld(argv[1], CTRL_POLICY_ASYNC);
    printf("%d=%s\n", Ctrl_Rank(ctrl), Ctrl_Device(ctrl).name);
    return Ctrl_Destroy(ctrl);
}
