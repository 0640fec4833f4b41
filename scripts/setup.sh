# Part of ./dev: what each command needs from the machine.

# The library and its commands. gcc and g++ bring the C library's headers and the sanitizers.
build_packages=(
    cmake g++ gcc ninja-build pkg-config
    libboost-dev libcli11-dev libfmt-dev libhwloc-dev libxxhash-dev nlohmann-json3-dev
    libopenblas-dev libpng-dev libpugixml-dev ocl-icd-opencl-dev opencl-clhpp-headers
)
run_packages=(jq)
# To configure the tests, which clang-tidy needs too.
test_build_packages=(clang libbenchmark-dev libgmock-dev libgtest-dev libstarpu-dev python3)
test_build_packages+=(make octave octave-dev r-base-core r-cran-rcpp)
test_build_packages+=(libopenmpi-dev openmpi-bin)
test_packages=(ffmpeg locales)
lint_packages=(ca-certificates clang-format clang-tidy-22 libomp-22-dev python3-venv shellcheck)

install_packages() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "dev: this is not Debian or Ubuntu; it is assumed to have the like of: $*" >&2
        return
    fi
    for package; do
        dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null |
            grep -x installed >/dev/null || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    echo "dev: installing ${missing[*]}"
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "dev: there is no sudo; as root, run: apt-get install ${missing[*]}" >&2
            exit 1
        fi
        as_root=(sudo)
    fi
    "${as_root[@]}" apt-get update
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install --yes --no-install-recommends "${missing[@]}"
}

# install_python_packages VENV REQUIREMENTS: makes the environment build/VENV, or updates it.
install_python_packages() {
    local venv=$build/$1 requirements=$2
    cmp --silent "$requirements" "$venv/requirements.txt" && return
    /usr/bin/python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --requirement "$requirements"
    cp "$requirements" "$venv/requirements.txt"
}

# An optional runtime is a file scripts/runtimes/NAME.sh with two functions: set_up_NAME COMMAND,
# and print_NAME_settings, which prints `export` lines for whatever has been set up.
runtimes=()
for file in "$root"/scripts/runtimes/*.sh; do
    [[ -e $file ]] || continue
    # shellcheck source=/dev/null
    source "$file"
    runtimes+=("$(basename "$file" .sh)")
done

print_runtime_settings() {
    local runtime
    for runtime in "${runtimes[@]}"; do
        "print_${runtime}_settings"
    done
}

# set_up COMMAND
set_up() {
    local runtime packages=("${build_packages[@]}")
    case $1 in
    run) packages+=("${run_packages[@]}") ;;
    test) packages+=("${test_build_packages[@]}" "${test_packages[@]}") ;;
    soak) packages+=("${test_build_packages[@]}") ;;
    lint) packages+=("${test_build_packages[@]}" "${lint_packages[@]}") ;;
    esac
    install_packages "${packages[@]}"
    for runtime in "${runtimes[@]}"; do
        "set_up_$runtime" "$1"
    done
    eval "$(print_runtime_settings)"
}
