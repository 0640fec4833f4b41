# AMD's XRT. With no board it runs no kernel, and it aborts a process that lacks its settings, so it
# is never made visible here: the tests that need it do that for themselves.

set_up_xrt() {
    [[ $1 != test ]] || install_packages libxrt1
}

print_xrt_settings() {
    :
}
