/* The CPU has no driver to start. */
int main(void) {
    return 0;
}
