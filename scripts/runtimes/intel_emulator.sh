# Intel's FPGA emulator, from Intel's own Python packages. It takes 900 MB and has Intel's licence,
# so only `./dev test` installs it: once for each user, outside the checkout.

intel_emulator=${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/libctrl/intel-fpga-emulator-2023.2.0

install_intel_emulator() {
    install_packages ca-certificates python3-venv
    echo "dev: installing Intel's FPGA emulator in $intel_emulator"
    # With a later TBB the platform vanishes without a word.
    /usr/bin/python3 -m venv "$intel_emulator" &&
        "$intel_emulator/bin/pip" install --quiet --no-cache-dir --no-deps \
            intel-opencl-rt==2023.2.0 intel-cmplr-lib-rt==2023.2.0 tbb==2021.10.0 &&
        mkdir -p "$intel_emulator/vendors" &&
        echo "$intel_emulator/lib/libintelocl_emu.so" >"$intel_emulator/vendors/intel-fpga-emulator.icd"
}

has_intel_emulator() {
    [[ -s $intel_emulator/vendors/intel-fpga-emulator.icd ]]
}

set_up_intel_emulator() {
    if [[ $1 == test ]] && ! has_intel_emulator && ! install_intel_emulator; then
        echo "dev: Intel's FPGA emulator, which needs x86-64, could not be installed:" \
            "the tests that need it will be skipped" >&2
    fi
}

# The loader reads one folder of drivers, so the system's are linked into the emulator's.
print_intel_emulator_settings() {
    local driver
    has_intel_emulator || return 0
    find "$intel_emulator/vendors" -xtype l -delete
    for driver in /etc/OpenCL/vendors/*.icd; do
        [[ ! -e $driver ]] || ln --symbolic --force "$driver" "$intel_emulator/vendors/"
    done
    printf 'export OCL_ICD_VENDORS=%q\n' "$intel_emulator/vendors"
    # On a CPU that it does not know, such as AMD's, its compiler aborts on floor() of a double.
    if grep --quiet --word-regexp avx2 /proc/cpuinfo; then
        echo 'export CL_CONFIG_CPU_TARGET_ARCH=core-avx2'
    fi
}
