/* A plugin for a version of the backend interface that never was. */
#include <stdlib.h>

int ctrl_backend_version(void) {
    return -1;
}

void ctrl_backend_create(void) {
    abort();
}
