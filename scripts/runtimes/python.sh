# What the Python package is built, tested and linted with.

set_up_python() {
    [[ $1 == test || $1 == lint ]] || return 0
    install_packages ca-certificates python3-dev python3-venv
    install_python_packages python-tools "${root:?}/tests/python/requirements.txt"
}

print_python_settings() {
    :
}
