# PoCL, the OpenCL driver for CPUs on which the tests run. Its package registers it.

set_up_pocl() {
    [[ $1 != test ]] || install_packages pocl-opencl-icd
}

print_pocl_settings() {
    :
}
