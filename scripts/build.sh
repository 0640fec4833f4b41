# Part of ./dev: the build trees, each a folder of build/, and their tests.

# configure TREE OPTION...
configure() {
    local tree=$1 launcher
    shift
    launcher=$(command -v ccache || true)
    cmake -S "$root" -B "$build/$tree" -G Ninja -DCMAKE_INSTALL_LIBDIR=lib \
        -DCMAKE_{C,CXX}_COMPILER_LAUNCHER="$launcher" "$@"
}

# build_release OPTION...
build_release() {
    configure release "$@"
    cmake --build "$build/release" --parallel "$jobs"
}

# run_tests TREE CTEST_OPTION...
run_tests() {
    local tree=$1
    shift
    ctest --test-dir "$build/$tree" --parallel "$jobs" --output-on-failure --no-tests=error "$@"
}

# test_sanitized TREE SANITIZERS OPTION...: builds and runs the tests labelled `sanitize` alone.
test_sanitized() {
    local tree=$1 sanitizers=$2 targets
    shift 2
    configure "$tree" -DCTRL_BUILD_TESTS=ON -DCTRL_BUILD_BENCHMARKS=OFF -DCTRL_BUILD_EXAMPLES=OFF \
        -DCTRL_SANITIZE="$sanitizers" "$@"
    mapfile -t targets < <(ctest --test-dir "$build/$tree" --show-only -L sanitize |
        sed -n 's/^ *Test *#[0-9]*: /ctrl-test-/p')
    cmake --build "$build/$tree" --parallel "$jobs" --target "${targets[@]}"
    run_tests "$tree" -L sanitize
}
