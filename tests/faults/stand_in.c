/* A plugin that has the test program wrap the real one. See backend.cpp. */
int faulty_version(void);
void faulty_create(const char *real, const void *host, void *backend);

int ctrl_backend_version(void) {
    return faulty_version();
}

void ctrl_backend_create(const void *host, void *backend) {
    faulty_create(BIN_TO_REAL, host, backend);
}
